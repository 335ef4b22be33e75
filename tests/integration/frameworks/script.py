"""What a scripted model says, and what came of it."""

from dataclasses import dataclass, field

TASK = "Fix add in calc.py so that the test passes."


@dataclass
class Reply:
    """Runs its commands in one batch. Without any, it finishes in the framework's own way."""

    commands: tuple[str, ...] = ()
    words: str = ""


def runs(*commands):
    return Reply(commands)


def reports(words):
    return Reply(words=words)


@dataclass
class Model:
    replies: list[Reply]
    asked: int = 0
    heard: dict[str, int] = field(default_factory=dict)
    """Each message of ours that reached the model, with the number of replies that it had given by then."""

    def answer(self, texts):
        for text in texts:
            if text.startswith("[unstuck]"):
                self.heard.setdefault(text, self.asked)
        self.asked += 1
        return self.replies[self.asked - 1]

    def when_told(self, words):
        return [asked for text, asked in self.heard.items() if words in text]
