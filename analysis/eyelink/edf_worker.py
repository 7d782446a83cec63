"""Run as a script, in a process of its own: SR Research's library can crash on a damaged file.

It unpacks `in.edf` of the current folder into `samples.bin` (the library's sample structures, cut short after
the last field in use) and `items.json`. It imports only the standard library, to start quickly.
"""

import ctypes
import importlib.util
import json
import sys
from pathlib import Path
from typing import Any

SAMPLE, MESSAGE, RECORDING = 200, 24, 30
CHECK_AND_FIX = 2  # As SR's converter does. It also blanks the samples between two halves of one blink.
NO_CHECK = 0
INPUT, MEND = "in.edf", "mend"
END_MARK, LONGEST_ITEM = bytes(2), 400
COULD_NOT_OPEN, NO_LIBRARY = 3, 4
SAMPLE_FIELDS = ("time", "pa", "gx", "gy", "flags")


def load_bindings(package: str) -> dict[str, Any]:
    """Load eyelinkio's bindings to the library, without the slow imports of the rest of that package."""
    path = Path(package) / "edf" / "_edf2py.py"
    spec = importlib.util.spec_from_file_location("bindings", path)
    assert spec and spec.loader
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return vars(module)


def unpack(bindings: dict[str, Any], handle: Any, most_items: int) -> dict[str, Any]:
    # Fresh prototypes with no argument checks halve the cost of the two calls made for every sample.
    library = ctypes.PyDLL(bindings["fname"])
    next_kind, item_address = library.edf_get_next_data, library.edf_get_float_data
    item_address.restype = ctypes.c_void_p
    file = ctypes.byref(handle.contents)
    structure = bindings["FSAMPLE"]
    head = structure.gy.offset + structure.gy.size
    flags = slice(structure.flags.offset, structure.flags.offset + structure.flags.size)

    messages, marks = [], []
    last_kind, last_address = 0, None
    with Path("samples.bin").open("wb") as output:
        pending = bytearray()
        for _ in range(most_items):
            if not (kind := next_kind(file)):
                break
            last_kind = kind
            if kind == SAMPLE:
                if (address := item_address(file)) != last_address:
                    view = memoryview((ctypes.c_char * ctypes.sizeof(structure)).from_address(address))
                    head_view, flags_view, last_address = view[:head], view[flags], address
                pending += head_view
                pending += flags_view
            elif kind == MESSAGE:
                event = bindings["FEVENT"].from_address(item_address(file))
                messages.append((event.sttime, _text(event.message).hex()))
            elif kind == RECORDING:
                mark = bindings["RECORDINGS"].from_address(item_address(file))
                output.write(pending)
                pending.clear()
                samples = output.tell() // (head + structure.flags.size)
                marks.append({name: getattr(mark, name) for name, _ in mark._fields_} | {"sample": samples})
        else:
            sys.exit("The file never ends.")
        output.write(pending)
    offsets = {name: getattr(structure, name).offset for name in SAMPLE_FIELDS} | {"flags": head}
    return {"messages": messages, "marks": marks, "offsets": offsets, "last_kind": last_kind}


def open_input(bindings: dict[str, Any], consistency: int) -> Any:
    error_code = ctypes.c_int()
    handle = bindings["edf_open_file"](INPUT.encode(), consistency, 1, 1, ctypes.byref(error_code))
    return None if error_code.value else handle


def mend(bindings: dict[str, Any]) -> None:
    """End a cut-off file after its last whole item. That is the only place where the library takes an end mark."""
    size = Path(INPUT).stat().st_size
    for length in range(size, max(size - LONGEST_ITEM, 0), -1):
        with Path(INPUT).open("r+b") as file:
            file.seek(length)
            file.write(END_MARK)
            file.truncate()
        if open_input(bindings, NO_CHECK):
            return


def _text(pointer: Any) -> bytes:
    if not pointer:
        return b""
    start = ctypes.addressof(pointer.contents) + type(pointer.contents).c.offset
    return ctypes.string_at(start, max(pointer.contents.len, 0)).partition(b"\0")[0]


def main() -> None:
    try:
        bindings = load_bindings(sys.argv[1])
    except (OSError, AssertionError) as error:
        print(error)
        sys.exit(NO_LIBRARY)
    if MEND in sys.argv[2:]:
        mend(bindings)
        return
    if not (handle := open_input(bindings, CHECK_AND_FIX)):
        sys.exit(COULD_NOT_OPEN)
    items = unpack(bindings, handle, most_items=Path(INPUT).stat().st_size)
    Path("items.json").write_text(json.dumps(items), encoding="utf-8")


if __name__ == "__main__":
    main()
