"""Writing tools: the editor, the paste box and the library."""
