"""Files into and out of a job, without passing through the server's memory."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO, cast

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

from playground.apps.web import download_headers

CHUNK_BYTES = 2**18


class Upload:
    """Django has put a large one in a file already, which lasts as long as the request."""

    def __init__(self, file: "UploadedFile[bytes]") -> None:
        is_on_disk = isinstance(file, TemporaryUploadedFile)
        self._content: Path | bytes = (
            Path(cast(TemporaryUploadedFile, file).temporary_file_path()) if is_on_disk else file.read()
        )
        self.size = file.size or 0

    def read(self) -> bytes:
        return self._content.read_bytes() if isinstance(self._content, Path) else self._content


class Spool:
    """Bytes that wait for a client, so that a slow one holds no worker. A crash leaves no file behind."""

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._file: IO[bytes] = BytesIO()
        self._has_left_memory = False
        self.size = 0
        for chunk in chunks:
            self.add(chunk)

    def add(self, data: bytes) -> None:
        try:
            if self.size + len(data) > CHUNK_BYTES and not self._has_left_memory:
                self._has_left_memory = True
                self._move_to(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            _write(self._file, data)
        except OSError:
            # A full disk is when people most need to export.
            self._move_to(BytesIO())
            self._file.write(data)
        self.size += len(data)

    def _move_to(self, file: IO[bytes]) -> None:
        for chunk in self:
            _write(file, chunk)
        self.close()
        self._file = file

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        for start in range(0, self.size, CHUNK_BYTES):
            yield self._file.read(min(CHUNK_BYTES, self.size - start))

    def close(self) -> None:
        self._file.close()

    __del__ = close


def _write(file: IO[bytes], data: bytes) -> None:
    while data:
        data = data[file.write(data) :]


@dataclass(frozen=True)
class Download:
    """As a job's result, `chunks` may be a generator, which is then run as part of the job."""

    chunks: Iterable[bytes]
    title: str
    suffix: str
    content_type: str

    def response(self) -> HttpResponseBase:
        spool = self.chunks if isinstance(self.chunks, Spool) else Spool(self.chunks)
        headers = download_headers(self.title, self.suffix, self.content_type)
        if spool.size <= CHUNK_BYTES:
            return HttpResponse(b"".join(spool), headers=headers)
        return StreamingHttpResponse(_read(spool), headers=headers | {"Content-Length": str(spool.size)})


async def _read(spool: Spool) -> AsyncIterator[bytes]:
    """Django would gather a plain iterator, even FileResponse's, into a list before it sent any of it."""
    chunks = iter(spool)
    while chunk := await asyncio.to_thread(next, chunks, b""):
        yield chunk
    spool.close()
