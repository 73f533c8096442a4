"""The one way to do work that would hold up other people: in another process, away from this one's GIL.

    session = heavy(request, import_session, request.user, Upload(file), is_small=file.size < 100_000)

- The work is a module's own function. Its arguments and its result are pickled, so keep them small: a file
  goes in as an `Upload` and comes out as a `Download`. Its module should import little.
- The request waits for the result. Exceptions, the language and `report_progress` cross over.
- A page shows the progress of any link, form or button that has `data-heavy` (static/js/progress.js).
- The work can be killed at any moment, and cannot reach the hub. Tell viewers of changes afterwards.
- A worker reads its settings from the environment, so a test's patches do not reach it.
"""
