"""How runs lie in the database, so that it grows with the conversation and not with its square.

- Long text is cut into pieces (`core/pieces`), and each piece is stored once, compressed, for everybody.
- A session *holds* every piece that its rows lead to. A piece goes when its last holder does.
- A row is written *loose*, with its text in its own columns, because that is quickest while a reply streams.
  Soon after, it is *packed*: the text moves into pieces, and the row keeps their keys. Both read the same.
- A key is only ever worked out from text that the session has. None comes from a file, a link or a form.
- No write is long. A big job is many short ones, on a session that nobody sees until it is whole.
"""
