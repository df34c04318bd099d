"""Text files: from bytes to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from core.data.limits import check_shape
from core.data.numbers import Style, split
from core.data.progress import Progress
from core.data.quick import QuickReader, Records
from core.messages import InputError, later

Row = list[str]
Block = list[Row] | Records
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp932", "cp949", "cp1251", "cp1252")
# In order of preference. Two spaces stand for columns aligned by eye, whose names may hold single spaces.
SEPARATORS = {
    "\t": later("tabs"),
    ";": later("semicolons"),
    "|": later("bars"),
    ",": later("commas"),
    "，": later("Chinese commas"),
    "；": later("Chinese semicolons"),
    " ": later("spaces"),
    "  ": later("runs of spaces"),
}
BLOCK = 1 << 18  # characters: read in a few milliseconds, so the window and Cancel are never kept waiting
_GLUED = re.compile(r"\d[\t;|,，；]|[\t;|,，；]\d|\d +\d")
# A whole row in one cell, as Excel saves a file that it failed to split; or a point written as (1, 2).
_WRAPPED = re.compile(
    r'^ *(?:"([^"\n,;\t]*[,;\t][^"\n]*)"|[(\[（]+([^][()（）\n,，]*[,，][^][()（）\n]*)[])）]+[,，]?) *$',
    re.M,
)
_LISTED = re.compile(r"(\w+) *[:：=] *+[(\[]?([-+\d.eE,， ]++)[])]?;? *")  # x = [1, 2, 3]
_MARKUP = re.compile(r'\s*(<(\?xml|!doctype|html|head|meta|table)\b|\[?\s*\{\s*")', re.I)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def detect_encoding(data: bytes) -> str:
    """Only lines that are not plain ASCII are evidence; thousands of rows of digits would drown them."""
    stream = io.BytesIO(data)
    lines: list[bytes] = []
    while len(lines) < 2000 and (block := stream.read(BLOCK) + stream.readline()):
        if not block.isascii():
            lines += [line for line in block.splitlines() if not line.isascii()]
    if not lines and b"\0" not in data[:64]:
        return "utf-8"
    import chardet

    evidence = data[:BLOCK] if b"\0" in data[:64] else b"\n".join(lines[:2000])
    return (chardet.detect(evidence, include_encodings=ENCODINGS)["encoding"] or "").lower()


def decode(data: bytes, encoding: str, progress: Progress) -> list[str]:
    """The text in blocks of whole records, with every kind of line end as a newline."""
    raw, blocks = io.BytesIO(data), []
    try:
        stream = io.TextIOWrapper(raw, encoding or "latin-1")
        while block := stream.read(BLOCK) + stream.readline():
            progress(raw.tell() / len(data))
            quotes = block.count('"') if '"' in block else 0  # searching is far quicker than counting
            more: list[str] = []
            while quotes % 2 and len(more) < 200 and (line := stream.readline()):
                quotes += line.count('"')
                more.append(line)
            blocks.append(block + "".join(more))
    except LookupError:
        raise InputError("There is no text encoding called “{name}”.", name=encoding) from None
    except UnicodeError:
        raise InputError(
            "The file is not valid {encoding} text. Choose its encoding.", encoding=encoding
        ) from None
    if blocks and (not encoding or len(_CONTROL.findall(start := blocks[0][:BLOCK])) * 50 > len(start)):
        raise InputError("This is a binary file, not a table. Save the data as CSV or as an Excel workbook.")
    return blocks


def tokenise(text: str, separator: str) -> list[Row]:
    if separator in "，；":
        plain = {"，": ",", "；": ";"}[separator]
        text, separator = text.replace(separator, plain), plain
    elif separator.startswith(" "):
        text = "\n".join(line.strip() for line in text.replace("\u3000", "  ").split("\n"))
        if separator == " ":
            text = text.replace("\t", " ")
        else:
            text, separator = re.sub(r"[ \t]{2,}", "\t", text), "\t"
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        # A quote that never closes must not swallow the rows below it.
        return [_lone_row(line, separator) for line in text.removesuffix("\n").split("\n")]


def _lone_row(line: str, separator: str) -> Row:
    quote = None if line.count('"') % 2 else '"'
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, quotechar=quote))
    except csv.Error:
        raise InputError("A cell is longer than {most:,} characters.", most=csv.field_size_limit()) from None


def detect_separator(lines: Sequence[str]) -> str:
    """The separator that gives rows of one width, a header of that width, and no numbers stuck together."""

    def score(separator: str) -> float:
        try:
            rows = tokenise(text, separator)
        except InputError:
            return 0
        numbers = [[bool(split(cell)) for cell in row[:50]] for row in rows]
        body = [(row, found) for row, found in zip(rows, numbers, strict=True) if len(row) > 1 and any(found)]
        if not body:
            return 0.01 * any(len(row) > 1 for row in rows)
        width, regular = Counter(len(row) for row, _ in body).most_common(1)[0]
        glued = sum(
            any(not number and _GLUED.search(cell) for cell, number in zip(row, found, strict=False))
            for row, found in body
        )
        above = rows[: rows.index(body[0][0])]
        return (len(body) + regular - glued) / len(rows) + 0.5 * any(len(row) == width for row in above[-3:])

    text = "\n".join(lines)
    present = [s for s in SEPARATORS if s in text or (s == " " and ("\u3000" in text or "\t\t" in text))]
    scores = {separator: score(separator) for separator in present}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _probe(block: str) -> list[str]:
    lines = [line for line in block.split("\n") if line.strip() and not line.startswith("# ")]
    return lines[:60] + lines[60 :: len(lines) // 60 + 1]


def _unwrapped(blocks: list[str]) -> list[str]:
    """Plain rows, where every line holds a whole row in quotes or brackets, or a named list."""
    probe = _probe(blocks[0])
    if probe[1:] and re.search("[,，;\t]", probe[0]) and all(map(_WRAPPED.match, probe[1:])):
        return [_WRAPPED.sub(r"\1\2", block) for block in blocks]
    lists = [found for line in probe if (found := _LISTED.fullmatch(line))]
    if len(blocks) == 1 and 2 <= len(lists) == len(probe) < 60:
        columns = [[found[1], *re.findall("[^,， ]+", found[2])] for found in lists]
        if len(set(map(len, columns))) == 1 and len(columns[0]) > 3:
            return ["\n".join(map(",".join, zip(*columns, strict=True)))]
    return blocks


class Delimited:
    """A text file as blocks of rows."""

    def __init__(self, blocks: list[str], separator: str | None = None) -> None:
        first = (blocks[0] if blocks else "").lstrip("\ufeff").rstrip("\x1a")
        if declared := re.match(r'"?sep=(.)"?[\t;,]*(?=\n)', first, re.I):
            first = first[declared.end() :]
            separator = separator or (declared[1] if declared[1] != '"' else None)
        if _MARKUP.match(first):
            raise InputError(
                "This is a web page, XML or JSON, not a table. Open it in Excel and save it as .xlsx or CSV."
            )
        self._blocks = _unwrapped([first, *blocks[1:]])
        probe = _probe(self._blocks[0])
        self.separator = separator or detect_separator([line[:20_000] for line in probe])
        widths = sorted(len(row) for row in tokenise("\n".join(probe), self.separator)) or [0]
        self.height = sum(block.count("\n") for block in self._blocks)
        check_shape(self.height - 1, widths[len(widths) // 2])
        self.head = tokenise(self._blocks[0], self.separator)

    def __len__(self) -> int:
        return len(self._blocks)

    def sample(self) -> list[Row]:
        """A few rows from each block after the head."""
        each = 1000 // len(self._blocks) + 1
        firsts = ("\n".join(block.split("\n", each)[:each]) for block in self._blocks[1:])
        return [row for text in firsts for row in tokenise(text, self.separator)]

    def rest(self, styles: Sequence[Style]) -> Iterator[Block]:
        """The blocks after the head. The last comes as rows, since notes may end it."""
        quick = QuickReader(styles, self.separator)
        while len(self._blocks) > 1:
            block = self._blocks.pop(1)  # popped, so that the text is freed as the numbers grow
            records = quick.read(block) if len(self._blocks) > 1 else None
            yield tokenise(block, self.separator) if records is None else records
