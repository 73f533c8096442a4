"""Print a new link that signs the owner in."""

from argparse import Namespace

from playground.cli import installation


def main(options: Namespace) -> int:
    installation.set_up()
    installation.migrate()
    from playground.apps.accounts.links import link_for, the_owner

    print(installation.address(options) + link_for(the_owner(), once=False))
    return 0
