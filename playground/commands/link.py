"""Print a new link that signs the owner in."""

from argparse import Namespace

from playground.commands import installation


def main(options: Namespace) -> int:
    installation.set_up()
    installation.migrate()
    from playground.accounts.links import owner_link

    print(installation.address(options) + owner_link())
    return 0
