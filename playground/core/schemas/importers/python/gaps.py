"""Find what the sandbox lacks, or does differently from CPython. Tests hold these tables against it."""

import ast
import re
import warnings
from contextlib import suppress

from playground.core.phrases import InputError, _
from playground.core.schemas.importers.python.flow import called
from playground.core.schemas.importers.python.module import Function, bound_by

# Each module with its names that work, or "*" for all.
_MODULES = {
    "asyncio": "run create_task sleep gather",
    "base64": "b64encode b64decode b32encode b32decode b16encode b16decode urlsafe_b64encode"
    " urlsafe_b64decode",
    "bisect": "*",
    "collections": "Counter defaultdict deque namedtuple",
    "copy": "copy deepcopy",
    "dataclasses": "dataclass field is_dataclass",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "*",
    "functools": "cache lru_cache reduce partial",
    "hashlib": "md5 sha1 sha224 sha256 sha384 sha512 blake2b blake2s sha3_256 sha3_512 new",
    "itertools": "*",
    "json": "dumps loads JSONDecodeError",
    "math": "*",
    "random": "Random choice choices gauss getrandbits randint random randrange sample seed shuffle uniform",
    "re": "match fullmatch search sub split findall finditer compile escape error"
    " A I M S ASCII IGNORECASE MULTILINE DOTALL",
    "statistics": "StatisticsError fmean mean median median_high median_low mode multimode pstdev pvariance"
    " quantiles stdev variance",
    "time": "gmtime localtime monotonic perf_counter sleep strftime strptime time time_ns",
    "typing": "Any Dict List Literal Optional Set Tuple Union cast",
    "unicodedata": "category combining is_normalized lookup name normalize",
}
MODULES = {name: frozenset(members.split()) for name, members in _MODULES.items()}
BUILTINS = frozenset(
    """
    abs all any bin bool bytes chr complex dict divmod enumerate eval filter float format frozenset getattr
    hex int isinstance issubclass iter len list map max min next object oct ord pow print range repr reversed
    round set setattr slice sorted str sum tuple type zip NotImplemented ArithmeticError AssertionError
    AttributeError BaseException Exception FileNotFoundError IndexError KeyError LookupError NameError
    NotImplementedError OSError OverflowError PermissionError RuntimeError StopIteration SyntaxError
    TimeoutError TypeError UnicodeDecodeError UnicodeEncodeError ValueError ZeroDivisionError
    """.split()  # noqa: SIM905
)
# Of text, numbers, sets, dates and regular expressions.
MISSING_ATTRIBUTES = frozenset(
    """
    format_map maketrans translate conjugate denominator numerator real imag from_bytes to_bytes from_float
    difference_update intersection_update symmetric_difference_update ctime fold isocalendar fromisocalendar
    timetuple utctimetuple utcnow utcfromtimestamp pos endpos expand lastgroup lastindex groupindex subn
    """.split()  # noqa: SIM905
)
# The sandbox can call these, but not pass them on, as in `key=prices.get`.
_METHODS = frozenset(name for kind in (str, dict, list, set, re.Pattern) for name in dir(kind)) - {"pattern"}
_SPECIAL_METHODS = ("__init__", "__post_init__", "__str__", "__repr__", "__eq__", "__hash__")
# These give a list in the sandbox, which shows unless it is used up at once.
_EAGER = ("zip", "enumerate", "filter", "reversed")
_ENDLESS = ("count", "cycle", "repeat")
_ENCODINGS = ("utf-8", "utf8", "ascii")
_REPEATED_MATCHING = ("sub", "split", "findall", "finditer", "compile")


def unsupported(node: ast.AST) -> InputError:
    code = ast.unparse(node).partition("\n")[0].rstrip(":")[:60]
    return InputError(_("the sandbox cannot run %(code)s as Python does.", code=code))


def check_import(module: str, member: str = "") -> None:
    if module not in MODULES or (member and MODULES[module].isdisjoint((member, "*"))):
        name = f"{module}.{member}" if module in MODULES else module
        raise InputError(_("it needs %(module)s, which the sandbox does not have.", module=name))


def check_supported(nodes: list[ast.AST], parents: dict[ast.AST, ast.AST], fields: set[str]) -> None:
    """`fields` are the attributes of classes that are not among the nodes."""
    modules: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                check_import(alias.name)
                modules[alias.asname or alias.name] = alias.name
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                check_import(node.module or ".", alias.name)
    gaps = _Gaps(nodes, parents, modules, fields)
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in modules:
            check_import(modules[node.value.id], node.attr)
        elif gaps.differs(node):
            raise unsupported(node)


class _Gaps:
    def __init__(
        self, nodes: list[ast.AST], parents: dict[ast.AST, ast.AST], modules: dict[str, str], fields: set[str]
    ) -> None:
        self._parents, self._modules = parents, modules
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        self._classes = {node.name for node in classes}
        self._functions = {node.name for node in nodes if isinstance(node, Function)}
        self._errors = {node.name for node in nodes if isinstance(node, ast.ExceptHandler)}
        self._floats = {
            node.arg
            for node in nodes
            if isinstance(node, ast.arg) and node.annotation and "float" in ast.unparse(node.annotation)
        }
        self._own_attributes = {name for node in classes for each in node.body for name in bound_by(each)}
        self._own_attributes |= fields | {
            node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        }

    def differs(self, node: ast.AST) -> bool:
        parent = self._parents.get(node)
        match node:
            case (
                ast.Yield()
                | ast.YieldFrom()
                | ast.Delete()
                | ast.AsyncFor()
                | ast.AsyncWith()
                | ast.TryStar()
            ):
                return True
            case ast.FunctionDef() | ast.AsyncFunctionDef() if isinstance(parent, ast.ClassDef):
                is_special = node.name.startswith("__") and node.name.endswith("__")
                return bool(node.decorator_list) or (is_special and node.name not in _SPECIAL_METHODS)
            case ast.ClassDef(bases=bases):
                # A dataclass loses its inherited fields there.
                foreign = any(ast.unparse(base) not in self._classes for base in bases)
                return foreign or bool(node.keywords or (bases and node.decorator_list))
            case ast.Attribute(attr=name) if name not in self._own_attributes:
                is_called = isinstance(parent, ast.Call) and parent.func is node
                is_passed_on = name in _METHODS and not is_called
                is_special = name.startswith("__") and name != "__name__"
                return name in MISSING_ATTRIBUTES or is_passed_on or is_special
            case ast.AnnAssign(annotation=annotation) if isinstance(parent, ast.ClassDef):
                # The only annotations that change what code does.
                return bool(re.search("ClassVar|InitVar|KW_ONLY", ast.unparse(annotation)))
            case ast.Raise(ast.Call(args=arguments)):
                return len(arguments) > 1 or any(map(self._is_no_text, arguments))
            case ast.GeneratorExp():
                return not _is_used_up(node, parent)
            case ast.Call():
                return self._call_differs(node, parent)
        return False

    def _is_no_text(self, node: ast.expr) -> bool:
        is_error = isinstance(node, ast.Name) and node.id in self._errors
        return (
            is_error or isinstance(node, ast.Dict | ast.List) or isinstance(getattr(node, "value", ""), int)
        )

    def _call_differs(self, call: ast.Call, parent: ast.AST | None) -> bool:
        name, options = called(call), {each.arg for each in call.keywords}
        owner = ast.unparse(call.func.value) if isinstance(call.func, ast.Attribute) else ""
        if name in _EAGER and not owner:
            return not _is_used_up(call, parent)
        if name in ("encode", "decode") and call.args:
            return ast.unparse(call.args[0]).strip("'").lower() not in _ENCODINGS
        if name == "dataclass":
            return not options <= {"frozen", "eq"}
        if name == "field":
            return not options <= {"default", "default_factory"}
        if name == "timedelta":
            return any(map(self._is_float, [*call.args, *(each.value for each in call.keywords)]))
        if name == "sub" and any(
            isinstance(each, ast.Lambda) or ast.unparse(each) in self._functions for each in call.args[:2]
        ):
            return True
        return (
            name in _REPEATED_MATCHING
            and self._modules.get(owner) == "re"
            and any(map(_matches_nothing, call.args[:1]))
        )

    def _is_float(self, node: ast.AST) -> bool:
        match node:
            case ast.Constant(float()) | ast.Div():
                return True
            case ast.Name(name):
                return name in self._floats or name in ("float", "uniform")
        return called(node) != "int" and any(map(self._is_float, ast.iter_child_nodes(node)))


def _is_used_up(node: ast.AST, parent: ast.AST | None) -> bool:
    if called(parent) in ("len", "dumps") or any(map(_is_endless, ast.walk(node))):
        return False
    is_looped_over = isinstance(parent, ast.For | ast.comprehension) and parent.iter is node
    return is_looped_over or isinstance(parent, ast.Call | ast.Starred)


def _is_endless(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).removeprefix("itertools.") in _ENDLESS


def _matches_nothing(pattern: ast.expr) -> bool:
    """The sandbox skips an empty match that follows another match."""
    if isinstance(pattern, ast.Constant) and isinstance(pattern.value, str) and len(pattern.value) < 100:
        with suppress(re.error, OverflowError), warnings.catch_warnings(action="ignore"):
            # Counted repeats could make even the empty text slow to match.
            return bool(re.match(re.sub(r"\{[1-9][\d,]*\}", "", pattern.value), ""))
    return False
