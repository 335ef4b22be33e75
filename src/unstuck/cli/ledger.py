import click


@click.group()
def ledger() -> None:
    """Look up and keep what was tried against each defect, across runs."""
