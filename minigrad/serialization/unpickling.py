"""Unpickling: a pickle's stack machine, without the steps that would let a file run code.

Python's own unpickler imports and calls whatever a file names. This one looks names up in a fixed
list, calls only the list's functions, and changes only objects of the list's classes.
"""

import pickletools
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from types import SimpleNamespace
from typing import IO, Any

from minigrad._tensor import Size, Tensor
from minigrad.backend.dtypes import dtype
from minigrad.nn import Module
from minigrad.random import Generator
from minigrad.serialization import allowed, models, released
from minigrad.serialization.allowed import Right
from minigrad.serialization.files import Forbidden, Refused
from minigrad.serialization.rebuilding import Unfinished, checked, finished, plain, with_attributes
from minigrad.utils.data import DataLoader

# Steps that push the number or the text that is written after them.
_LITERALS = """INT BININT BININT1 BININT2 LONG LONG1 LONG4 FLOAT BINFLOAT UNICODE BINUNICODE
SHORT_BINUNICODE BINUNICODE8 BINBYTES SHORT_BINBYTES BINBYTES8 BYTEARRAY8"""
LITERALS = set(_LITERALS.split())
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
CONTAINERS = {"EMPTY_LIST": list, "EMPTY_DICT": dict, "EMPTY_SET": set}
GATHERINGS = {"TUPLE": tuple, "LIST": list, "DICT": dict, "FROZENSET": frozenset}
COLLECTIONS = Size, OrderedDict, Counter, deque, list, tuple, dict, set, frozenset, bytes, bytearray


class Unpickler:
    def __init__(self, weights_only: bool, encoding: str) -> None:
        self.weights_only, self.encoding = weights_only, encoding
        self.stand_ins: dict[str, Any] = {}  # for a released pickle
        # What the file may do with each thing that it has named. By id, with the thing kept alive.
        self.rights = {id(x): (x, Right.CALL | Right.BUILD) for x in allowed.admitted().values()}

    def read(self, file: IO[bytes], size: int, fetch: Any = None) -> Any:
        """Read one pickle, of at most `size` bytes, and leave `file` just after it.

        `fetch(dtype, key, device, count)` gives the storage for such a label in the pickle.
        """
        self.fetch: Callable[..., Tensor] = fetch
        self.stack: list[Any] = []
        self.marks: list[int] = []  # where each unfinished run of items starts in the stack
        self.memo: dict[int, Any] = {}
        # A file sets aside as much memory as it is asked to read.
        capped: Any = SimpleNamespace(readline=file.readline)
        capped.read = lambda count: file.read(min(count, size))
        try:
            for step, argument, _ in pickletools.genops(capped):
                self._do(step.name, argument)
        except ValueError:
            if file.read(1):
                raise
            raise Refused("it is truncated: it ends in the middle of its pickle") from None
        [result] = self.stack
        return finished(result)

    def _take(self, count: int | None = None) -> list[Any]:
        """Take the top `count` items off the stack; by default, all of them since the last mark."""
        start = self.marks.pop() if count is None else len(self.stack) - count
        items = [finished(item) for item in self.stack[start:]]
        del self.stack[start:]
        return items

    def _may(self, right: Right, thing: object) -> bool:
        return id(thing) in self.rights and right in self.rights[id(thing)][1]

    def _may_fill(self, target: object, right: Right = Right.BUILD) -> bool:
        return any(self._may(right, kind) for kind in type(target).__mro__[:-1])

    def _add(self, method: str, items: list[Any], *kinds: type) -> None:
        """Call a method of the container on top of the stack, with each of the `items`."""
        target = self.stack[-1]
        if type(target) not in kinds and not self._may_fill(target, Right.CALL | Right.BUILD):
            raise Forbidden(f"it tries to add items to a {type(target).__name__}")
        add = getattr(type(target), method)
        for item in items:
            add(target, *item)

    def _do(self, step: str, argument: Any) -> None:
        push = self.stack.append
        match step:
            case _ if step in LITERALS:
                push(argument)
            case "PUT" | "BINPUT" | "LONG_BINPUT":
                self.memo[argument] = self.stack[-1]
            case "MEMOIZE":
                self.memo[len(self.memo)] = self.stack[-1]
            case "GET" | "BINGET" | "LONG_BINGET":
                push(self.memo[argument])
            case "MARK":
                self.marks.append(len(self.stack))
            case _ if step in GATHERINGS:
                push(GATHERINGS[step](self._take()))
            case "POP" | "POP_MARK":
                self._take(1 if step == "POP" else None)
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                push(tuple(self._take(int(step[-1]))))
            case "APPEND" | "APPENDS":
                items = self._take(1 if step == "APPEND" else None)
                self._add("append", [(item,) for item in items], list)
            case "ADDITEMS":
                self._add("add", [(item,) for item in self._take()], set)
            case "SETITEM" | "SETITEMS":
                items = self._take(2 if step == "SETITEM" else None)
                pairs = list(zip(items[::2], items[1::2], strict=True))
                self._add("__setitem__", pairs, dict, OrderedDict)
            case "GLOBAL" | "STACK_GLOBAL":
                module, name = argument.split(" ") if step == "GLOBAL" else self._take(2)
                push(self._find(checked(module, str), checked(name, str)))
            case "REDUCE":
                push(self._call(*self._take(2)))
            case "NEWOBJ":
                push(self._new(*self._take(2)))
            case "BUILD":
                [state] = self._take(1)
                self._set_state(self.stack[-1], state)
            case "BINPERSID":
                [label] = self._take(1)
                if checked(label, tuple)[0] == "module":  # the older format adds a class's source
                    return push(label[1])
                _, kind, key, saved_on, count, *rest = label
                for part, expected in (kind, dtype), (key, str), (saved_on, str), (count, int):
                    checked(part, expected)
                push(self.fetch(kind, key, saved_on, count, *rest))
            case "STRING" | "BINSTRING" | "SHORT_BINSTRING":
                push(self._decoded(argument.encode("latin1")))
            case "PROTO" | "FRAME" | "STOP":
                pass
            case _ if step in CONSTANTS:
                push(CONSTANTS[step])
            case _ if step in CONTAINERS:
                push(CONTAINERS[step]())
            case _:
                raise Forbidden(f"its pickle has the step {step}, which no checkpoint needs")

    def _decoded(self, text: bytes) -> str | bytes:
        try:
            return text if self.encoding == "bytes" else text.decode(self.encoding)
        except UnicodeDecodeError:
            raise Refused('it is from Python 2. Pass encoding="latin1"') from None

    def _find(self, module: str, name: str) -> Any:
        is_released = bool(self.stand_ins) and module.startswith(released.HOMES)
        if is_released and name in released.NAMES:
            return released.NAMES[name]
        if is_released and name in self.stand_ins:
            found, right = self.stand_ins[name], Right.CALL
        else:
            found, right = allowed.look_up(module, name, self.weights_only)
        self.rights.setdefault(id(found), (found, right))
        return found

    def _call(self, function: Any, args: Any) -> Any:
        if not (self._may(Right.CALL, function) or type(function) is released.Results):
            name = getattr(function, "__name__", type(function).__name__)
            raise Forbidden(f"it tries to call {name}")
        if function is allowed.MORE["copyreg._reconstructor"]:  # NEWOBJ, before protocol 2
            kind, _base, contents = args
            return self._new(kind, () if contents is None else (contents,))
        if plain(args) and function in COLLECTIONS:
            plain(args[0])
        if function is defaultdict and args and not self._may(Right.CALL, args[0]):
            raise Forbidden(f"it has a defaultdict that would call {args[0]!r}")
        return function(*args)

    def _new(self, kind: Any, args: Any) -> Any:
        """Make an object without calling its `__init__`."""
        if not self._may(Right.BUILD, kind) or kind in COLLECTIONS:
            return self._call(kind, args)
        if self._may(Right.CALL, kind):
            return kind.__new__(kind, *plain(args))
        return object.__new__(kind)

    def _set_state(self, target: Any, state: Any) -> None:
        if isinstance(target, Unfinished):
            target.value = target.finish(state)
        elif type(target) in (OrderedDict, Counter) or isinstance(target, Tensor):
            with_attributes(target, state)
        elif type(target) is Generator:
            target.set_state(state[2])
        elif not self._may_fill(target):
            raise Forbidden(f"it tries to set the state of a {type(target).__name__}")
        else:
            if isinstance(target, Module) and isinstance(state, dict):
                models.check_options(target, state)
            if isinstance(target, DataLoader) and isinstance(state, dict):
                state = released.loader_state(state)
            getattr(type(target), "__setstate__", _set_attributes)(target, state)


def _set_attributes(target: object, state: Any) -> None:
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    if attributes:
        vars(target).update(checked(attributes, dict))
    for name, value in checked(slots, dict).items():
        setattr(target, name, value)
