"""The library: formats, schemas, the loop and the Simulator. It never imports Django."""
