"""New columns from expressions. Python's parser reads the syntax; nothing is run as Python."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from roc_report import limits
from roc_report.dataset.arrow import Cells, from_numpy, texts
from roc_report.dataset.labels import Labels
from roc_report.dataset.spelling import key
from roc_report.errors import InputError, Problems, quoted, refuse, suggestion
from roc_report.stats.arrays import Floats

if TYPE_CHECKING:
    from roc_report.dataset.data import Dataset

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: np.logical_not,
    ast.And: lambda *values: reduce(np.logical_and, values),
    ast.Or: lambda *values: reduce(np.logical_or, values),
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_OF_ONE: dict[str, Callable[..., Any]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
}
_OF_SEVERAL: dict[str, Callable[..., Any]] = {
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}
_QUOTED = re.compile(rb"""("[^"]*"|'[^']*')|`[^`]+`""")
_GRAMMAR = "Use numbers, columns (in backticks if the name needs it), + - * / **, == != < <= > >=, and, or, not."


class Step(NamedTuple):
    """A part of an expression: a function of the data and of its operands' values."""

    text: str
    apply: Callable[..., Any]
    operands: tuple["Step", ...] = ()


class Expression:
    def __init__(self, name: str, text: str, place: str) -> None:
        self.name, self.place = name, place
        self.columns: list[str] = []
        """As typed, derived ones too."""
        self.inputs: dict[str, str] = {}
        """The stored columns behind it, each with the place that names it."""
        self.needs: list[Expression] = []
        """The derived columns behind it, in an order in which they can be worked out."""
        self.labels: list[tuple[str, str]] = []
        """Each column and quoted label that it compares."""
        self.order: list[str] | None = None
        if len(text) > limits.EXPRESSION_LENGTH:
            finding = f"is past the limit of {limits.EXPRESSION_LENGTH:,} characters. Split it into several columns."
            raise self._mistake(text, finding)
        self._text = re.sub(r"\s", " ", text).strip().encode(errors="replace")
        self._root = self._step(self._parse(), 0)

    def evaluate(self, data: "Dataset") -> Cells:
        with np.errstate(all="ignore"):
            values = np.broadcast_to(self._values(self._root, data), data.size)
        if not self.order:
            return from_numpy(values + 0.0)
        codes = from_numpy(np.nan_to_num(values).astype(np.int32))
        return pa.DictionaryArray.from_arrays(codes, texts(["", *self.order]))

    def _values(self, step: Step, data: "Dataset") -> Floats:
        if not step.operands:
            return np.asarray(step.apply(data), np.float64)
        operands = [self._values(operand, data) for operand in step.operands]
        values = np.asarray(step.apply(*operands), np.float64)
        missing, unsound = reduce(np.logical_or, map(np.isnan, operands)), ~(np.abs(values) <= limits.MAGNITUDE)
        if (undefined := unsound & ~missing & (True if data.kept is None else data.kept)).any():
            row = int(undefined.argmax())
            given = zip(step.operands, (np.broadcast_to(each, data.size)[row] for each in operands), strict=True)
            where = " and ".join(f"{quoted(operand.text)} is {value:g}" for operand, value in given)
            raise self._mistake(
                step.text,
                f"is undefined or too large at {data.locate(row)}, where {where}. "
                "Change the expression, or list the value under dataset.missing if it marks a gap.",
            )
        return np.where(missing | unsound, np.nan, values)

    def _mistake(self, part: str, finding: str) -> InputError:
        return refuse(self.place, f"in the derived column {quoted(self.name)}, {quoted(part)} {finding}")

    def _parse(self) -> ast.expr:
        # A stand-in of the same length for each name in backticks keeps every position true.
        source = _QUOTED.sub(lambda found: found[1] or b"_" * len(found[0]), self._text)
        if b"#" in _QUOTED.sub(b"", source):
            raise self._mistake("#", f"has no meaning. {_GRAMMAR}")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(source.decode(), mode="eval").body
        except (SyntaxError, ValueError) as error:
            before = source.decode()[: max((getattr(error, "offset", 0) or 1) - 1, 0)].encode()
            part = self._text[len(before) :].decode(errors="ignore") or self._text.decode()
            raise self._mistake(part, f"cannot be read. Check its brackets and quotes. {_GRAMMAR}") from None
        except (RecursionError, MemoryError):
            raise self._too_deep() from None

    def _too_deep(self) -> InputError:
        finding = f"is nested past the limit of {limits.EXPRESSION_DEPTH}. Split it into several."
        return self._mistake(self._text.decode(), finding)

    def _source(self, node: ast.expr) -> str:
        return self._text[node.col_offset : node.end_col_offset].decode()

    def _step(self, node: ast.expr, depth: int) -> Step:
        if depth > limits.EXPRESSION_DEPTH:
            raise self._too_deep()
        text = self._source(node)
        if column := self._column(node):
            return Step(text, lambda data: data.numbers(column))
        if (number := _number(node)) is not None:
            return Step(text, lambda _: number)
        match node:
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                function, operands = _OPERATORS[type(op)], [left, right]
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                function, operands = _OPERATORS[type(op)], [operand]
            case ast.BoolOp(op, operands):
                function = _OPERATORS[type(op)]
            case ast.Compare(left, ops, others) if all(type(op) in _OPERATORS for op in ops):
                pairs = zip(ops, pairwise([left, *others]), strict=True)
                links = tuple(self._comparison(text, type(op), *pair, depth + 1) for op, pair in pairs)
                return Step(text, _OPERATORS[ast.And], links)
            case ast.Call(ast.Name(name), arguments, []):
                function, operands = self._function(text, name, arguments, depth)
            case ast.Constant(str()):
                raise self._mistake(text, "is text, which can only be compared with a column, by == or !=.")
            case _:
                raise self._mistake(text, f"is not allowed. {_GRAMMAR}")
        return Step(text, function, tuple([self._step(operand, depth + 1) for operand in operands]))

    def _column(self, node: ast.expr) -> str | None:
        """`Sepal.Length` is one name."""
        text = self._source(node)
        if not (isinstance(node, ast.Name | ast.Attribute) and re.fullmatch(r"`[^`]+`|[\w.]+", text)):
            return None
        self.columns.append(text.strip("`"))
        return self.columns[-1]

    def _comparison(self, text: str, op: type, left: ast.expr, right: ast.expr, depth: int) -> Step:
        compare = _OPERATORS[op]
        if isinstance(left, ast.Constant) and op in (ast.Eq, ast.NotEq):
            left, right = right, left
        if op in (ast.Eq, ast.NotEq) and (column := self._column(left)):
            if isinstance(right, ast.Constant) and isinstance(label := right.value, str):
                self.labels.append((column, label))
                return Step(text, compare, (Step(text, lambda data: _is_label(data.labels(column), label)), _ONE))
            if other := self._column(right):
                return Step(text, compare, (Step(text, lambda data: _are_alike(data, column, other)), _ONE))
        return Step(text, compare, (self._step(left, depth + 1), self._step(right, depth + 1)))

    def _function(
        self, text: str, name: str, arguments: list[ast.expr], depth: int
    ) -> tuple[Callable[..., Any], list[ast.expr]]:
        if name == "cut":
            edges = [edge for edge in map(_number, arguments[1:]) if edge is not None]
            if not 0 < len(edges) == len(arguments) - 1 < limits.CATEGORY_LEVELS or edges != sorted(set(edges)):
                raise self._mistake(text, "needs a column and then rising numbers, as in cut(age, 40, 60).")
            if depth == 0:
                ends = [f"{edge:.15g}" for edge in edges]
                self.order = [f"≤{ends[0]}", *(f">{a} to {b}" for a, b in pairwise(ends)), f">{ends[-1]}"]
            return lambda values: np.searchsorted(edges, values) + 1, arguments[:1]
        if name not in (functions := _OF_ONE | _OF_SEVERAL):
            raise self._mistake(name, f"is no function. {suggestion(name, [*functions, 'cut'])}")
        if not arguments or (len(arguments) == 1) != (name in _OF_ONE):
            raise self._mistake(text, f"needs {'one value' if name in _OF_ONE else 'two values or more'}.")
        return functions[name], arguments


_ONE = Step("1", lambda _: 1)


def _number(node: ast.expr) -> float | None:
    sign = 1
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        sign, node = -1, node.operand
    value = node.value if isinstance(node, ast.Constant) else None
    return float(sign * value) if isinstance(value, int | float) and value <= limits.MAGNITUDE else None


def _is_label(labels: Labels, label: str) -> Floats:
    code = labels.find(label)
    return np.where(labels.codes < 0, np.nan, code is not None and labels.codes == code)


def _are_alike(data: "Dataset", one: str, other: str) -> Floats:
    if data[one].is_text or data[other].is_text:
        a, b = np.split(data.labels(one).followed_by(data.labels(other)).codes, 2)
        return np.where((a < 0) | (b < 0), np.nan, a == b)
    difference = data.numbers(one) - data.numbers(other)
    return np.where(np.isnan(difference), np.nan, difference == 0)


def expressions(written: Mapping[str, str], place: Callable[..., str]) -> dict[str, Expression]:
    """By the `key` of each name. An expression may use those above it."""
    if len(written) > limits.DERIVED_COLUMNS:
        raise refuse(place("derive"), f"this is past the limit of {limits.DERIVED_COLUMNS} derived columns. Use fewer.")
    found: dict[str, Expression] = {}
    names, problems = list(map(key, written)), Problems()
    for number, (name, text) in enumerate(written.items()):
        with problems.gathering():
            expression = Expression(name, text, where := place("derive", name))
            if key(name) in names[:number]:
                raise refuse(where, f"{quoted(name)} is derived twice. Give each column a name of its own.")
            for column in dict.fromkeys(expression.columns):
                if key(column) in names[number:]:
                    raise refuse(
                        where,
                        f"{quoted(column)} is used before it is derived. Put it above {quoted(name)}, "
                        "and give each derived column a name that the data do not have.",
                    )
                if earlier := found.get(key(column)):
                    expression.inputs |= earlier.inputs
                    expression.needs = list(dict.fromkeys([*expression.needs, *earlier.needs, earlier]))
                else:
                    expression.inputs[column] = where
            found[key(name)] = expression
    problems.raise_any()
    return found
