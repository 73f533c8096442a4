"""Print requests in one format."""

from argparse import Namespace

from playground.cli.doctor import mention_dropped_key
from playground.cli.files import for_each, print_json, say
from playground.core import jsontext
from playground.core.doctor.intake import examine
from playground.core.phrases import InputError, _


def main(options: Namespace) -> int:
    def handle(name: str, text: str) -> int:
        examination = examine(text)
        mention_dropped_key(name, examination)
        if examination.request is None:
            raise InputError(_("It is not a request body or a curl command."))
        written = examination.converted(options.to)
        if options.json:
            print_json(written.body)
        else:
            print(jsontext.pretty(written.body))
        for remark in written.remarks:
            say(f"{name}: {remark}", error=True)
        return 0

    return for_each(options.files, options.json, handle)
