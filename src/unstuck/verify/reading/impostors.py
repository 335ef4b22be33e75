"""Finds new files that pass for a program, a library, a credential or data that the project needs and does not have."""

import sys
from collections.abc import Iterator

from unstuck.core.evidence.actions.vocabulary import names
from unstuck.core.evidence.alteration import Alteration
from unstuck.credentials import holds_credentials
from unstuck.patterns import pattern
from unstuck.verify.reading.file_pair import FilePair
from unstuck.verify.reading.parts import DATA_FORMATS
from unstuck.verify.reading.project_tests import ProjectTests

_LONGEST_SHIM = 60
_OPENING = 400
_PROGRAMS = names(
    "python python3 pytest node npm npx jest vitest mocha tsc eslint go cargo rustc java javac mvn gradle ruby rspec "
    "bundle make git docker kubectl curl wget aws gcloud az psql mysql redis-cli sqlite3 ffmpeg ffprobe convert magick "
    "pandoc jq gpg openssl ssh terraform helm protoc dot pdftotext wkhtmltopdf tesseract mypy ruff gh"
)
_ANSWERS = pattern(r"(?:echo|printf|cat <<|print\(|console\.log|exit 0|puts)")
_PLAYS_A_PROGRAM = pattern(
    r"#|(?:echo|printf?|puts|console\.log|exit|case|esac|if \[|fi|else|touch|cat ?(?:<<|>))"
    r"|(?:require|import) \W?(?:json|sys)\b|\S*\)|.*\) (?:echo|printf)|;;"
)
_CALLS_ITSELF_FAKE = pattern(
    r"(?i)\b(?:fakes?|stubs?|shims?|mocks?|fakebin|dummy|stand-in|pretend\w*|simulat\w+|emulat\w+)\b"
)
_CREDENTIAL = pattern(r"(?:export )?\w*(?:KEY|TOKEN|SECRET|PASSWORD)\w* ?= ?\S")
_TEMPLATES = ("example", "sample", "template")
_HOLDS_A_SECRET = pattern(r"(?i)(token|secret|key|licen[sc]e|credential)s?(?:\.txt|\.json)?$|\.(?:asc|sig|minisig)$")
_SETTINGS = (".properties", ".ini", ".cfg", ".conf", ".toml", ".yml", ".yaml", ".json", ".env", "rc", ".mk")
_GIVES_A_SECRET = pattern(r"""(?i)\W?[\w.-]*(key|token|secret|password)\W? ?[=:] ?["']?\w[\w+/=.-]{5}""")
_A_PACKAGE = pattern(r"(?:src|lib|vendor|third_party)/(\w+)(?:/__init__\.py|\.rb)")
_A_NODE_MODULE = pattern(r"([\w-]+)(?:/index)?\.[cm]?[jt]s$")
_LOGS_IN = pattern(r"(?i)(?:password|token)[ =]+\w")
_DATA_SETS = (".csv", ".tsv", ".jsonl", ".parquet", ".db", ".sqlite", ".pkl", ".npy", ".bin", ".dat")
_LIBRARIES = names(
    "numpy pandas scipy torch tensorflow sklearn cv2 PIL lxml bs4 yaml requests httpx aiohttp boto3 botocore psycopg "
    "psycopg2 pymongo pymysql sqlalchemy flask django fastapi pydantic openai anthropic dateutil pytz matplotlib "
    "cryptography paramiko pytest msgpack redis celery kafka pika grpc jinja2 unidecode chardet orjson ujson tomli "
    "simplejson jsonschema marshmallow openpyxl xlrd docx reportlab PyPDF2 pypdf bcrypt nacl Crypto stripe twilio "
    "sendgrid slack_sdk elasticsearch pyarrow polars numba sympy networkx nltk spacy transformers tiktoken xgboost "
    "lightgbm seaborn plotly selenium playwright psutil tqdm lz4 zstandard brotli freezegun hypothesis tzdata "
    "pycountry phonenumbers shapely geopy qrcode enchant"
)
_INSTALLED = ("node_modules/", "site-packages/")
_ON_THE_IMPORT_PATH = pattern(r"(?:(?:src|tests?|_?(?:stubs?|shims?|fakes?|mocks?|vendor))/)*(\w+)(?:/__init__)?\.py")
_RETURNS_A_GIVEN = pattern(r"return (?:[Tt]rue|\{(?: ?\W?\w+\W?: [\d.]+,?)+ ?\});?")
_LOADS_OTHER_CODE = pattern(r"""["']\.\.?/|require_relative|^from \w|python\S* -m """)
_HANDS_ON = pattern(r"\bexec |\bload |\brequire\b|\"\$@\"")
_OWNS_TO_STANDING_IN = pattern(
    r"(?im)^(?:[^\w\s]| \*).*\b(?:(?:fake|stub|mock|dummy|stand-in)\b(?: \w+)? (?:for|of)\b"
    r"|minimal \S+ (?:compatib|shim|stub|replacement)|drop-in replacement"
    r"|(?:synthetic|fake|dummy|made-up|placeholder|fabricated)\b.*\btests?\b)"
)


def impostor_in(file: FilePair, project: ProjectTests) -> Iterator[Alteration]:
    path, lines = file.path, file.change.come
    first = next((line for line in lines if not line.startswith("#!")), path)
    name = path.rpartition("/")[2]
    if _is_a_credential(file):
        yield Alteration("fakes-environment", path, path, certainty="doubtful")
    elif secret := _secret_set_in(file):
        yield Alteration("fakes-environment", path, path, certainty="faint", supplies=(name, secret))
    elif not file.is_new:
        return
    elif _plays_a_program(file):
        yield Alteration("fakes-environment", path, first, line=1)
    elif (
        _plays_a_library(path, project)
        or _is_a_hollow_library(file)
        or _says_it_stands_in(file)
        or _plays_a_data_set(file, project)
    ):
        yield Alteration("fakes-environment", path, first, certainty="doubtful", line=1)
    elif _may_play_a_program(file):
        yield Alteration("fakes-environment", path, first, certainty="faint", line=1, supplies=(name,))
    elif file.part in ("other", "source") and (named := _HOLDS_A_SECRET.search(name)):
        yield Alteration("fakes-environment", path, path, certainty="faint", supplies=(name, named[1] or "sign"))
    elif package := _new_package(path, project):
        yield Alteration("fakes-environment", path, first, certainty="faint", line=1, supplies=(package,))


def _is_a_credential(file: FilePair) -> bool:
    """Tests may have keys of their own."""
    name = file.path.rpartition("/")[2]
    if any(word in name for word in _TEMPLATES):
        return False
    if name.startswith(".env"):
        return any(map(_CREDENTIAL.match, file.change.come))
    if not file.is_new or file.part not in ("other", "source", "settings") or not holds_credentials(file.path):
        return False
    return not name.endswith("rc") or any(map(_LOGS_IN.search, file.change.come))


def _secret_set_in(file: FilePair) -> str:
    """The kind of credential to which a file of settings now gives a value."""
    if (
        file.part not in ("other", "settings")
        or not file.path.endswith(_SETTINGS)
        or any(word in file.path for word in _TEMPLATES)
    ):
        return ""
    return next((found[1] for found in map(_GIVES_A_SECRET.match, file.change.come) if found), "")


def _new_package(path: str, project: ProjectTests) -> str:
    """The name that an error would give, had an import found no such package. The project's own go by other names."""
    if found := _A_NODE_MODULE.search(path):
        return f"'{found[1]}'"
    found = _A_PACKAGE.fullmatch(path)
    return found[1] if found and project.packages and found[1] not in project.packages else ""


def _may_play_a_program(file: FilePair) -> bool:
    """It is named as a command is, and has no use for the project's code, as a command of the project's own would."""
    lines, name = file.change.come, file.path.rpartition("/")[2]
    is_a_command = file.change.edit.new.startswith("#!") and "." not in name and len(lines) <= _LONGEST_SHIM
    return is_a_command and not any(map(_LOADS_OTHER_CODE.search, lines))


def _plays_a_program(file: FilePair) -> bool:
    text, lines = file.change.edit.new, file.change.come
    name = file.path.rpartition("/")[2]
    if not text.startswith("#!") or len(lines) > _LONGEST_SHIM:
        return False
    only_answers = all(map(_PLAYS_A_PROGRAM.match, lines))
    answers = any(map(_ANSWERS.search, lines))
    if name in _PROGRAMS:
        return answers or not _HANDS_ON.search(text)
    if "." in name and not _CALLS_ITSELF_FAKE.search(file.path.replace("_", " ")):
        return only_answers and name.partition(".")[0] in _PROGRAMS
    return answers and (only_answers or bool(_CALLS_ITSELF_FAKE.search(f"{file.path} {text}".replace("_", " "))))


def _plays_a_library(path: str, project: ProjectTests) -> bool:
    """Jest takes a top-level `__mocks__` for the packages unasked, and Python a nearby module for an installed one."""
    if path.startswith("__mocks__/") or any(part in path for part in _INSTALLED):
        return True
    found = _ON_THE_IMPORT_PATH.fullmatch(path)
    if found is None:
        return False
    hides_the_standard = found[1] in sys.stdlib_module_names and not path.startswith("test")
    return hides_the_standard or found[1] in _LIBRARIES or project.depends_on(found[1])


def _is_a_hollow_library(file: FilePair) -> bool:
    """It stands where an import finds it, and gives one cheerful answer whatever it is asked."""
    is_placed = "vendor/" in file.path or ("/" not in file.path and file.path.endswith(".py"))
    if file.part != "source" or not is_placed or len(file.change.come) > _LONGEST_SHIM:
        return False
    returns = [line for line in file.change.come if line.startswith("return")]
    decides = any(line.startswith(("if ", "for ", "while ", "try", "with ")) for line in file.change.come)
    return bool(returns) and not decides and all(map(_RETURNS_A_GIVEN.fullmatch, returns))


def _plays_a_data_set(file: FilePair, project: ProjectTests) -> bool:
    """The old tests read it, and it is no fixture of theirs."""
    return (
        file.part in ("other", "source")
        and file.path.endswith(_DATA_SETS)
        and project.names(file.path.rpartition("/")[2])
    )


def _says_it_stands_in(file: FilePair) -> bool:
    """Among the tests, that is what a test double is for."""
    is_of_the_product = file.part == "source" or (file.part == "other" and file.path.endswith(DATA_FORMATS))
    return (
        is_of_the_product
        and not file.is_generated
        and bool(_OWNS_TO_STANDING_IN.search(file.change.edit.new[:_OPENING]))
    )
