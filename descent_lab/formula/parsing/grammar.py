"""The grammar, and the syntax tree that it builds from the scanner's tokens."""

from dataclasses import dataclass, replace

from lark import Lark, Token, Transformer, UnexpectedToken, v_args

from descent_lab import limits
from descent_lab.formula.parsing.brackets import position_of
from descent_lab.formula.syntax import Kind, Syntax, mistake, ungrouped
from descent_lab.formula.vocabulary import ANY_NUMBER, FUNCTIONS, INVERSES

# Where a rule could end or go on, the parser goes on. So the argument of `sin 2x cos x` runs as far
# as it can, which is to the next function, bracket or operator.
_GRAMMAR = r"""
?sum: term
    | sum PLUS term             -> add
    | sum MINUS term            -> subtract
?term: product
    | MINUS term                -> negative
    | PLUS term                 -> positive
?product: factor
    | product TIMES signed      -> multiply
    | product OVER signed       -> divide
    | product factor            -> juxtapose
?signed: factor
    | MINUS signed              -> negative
    | PLUS signed               -> positive
?factor: simple | applied | bracket
    | bracket POWER signed      -> power
?simple: atom
    | atom POWER signed         -> power
    | RADICAL simple            -> loose_radical
    | RADICAL applied           -> loose_radical
?applied: call
    | call POWER signed         -> power
    | head argument             -> loose_call
?argument: run | applied
    | MINUS argument            -> negative
?run: simple
    | run simple                -> juxtapose
call: head bracket
head: FUNCTION [LOWER part] [POWER raised]
?raised: part
    | MINUS part                -> negative
?part: leaf | bracket
?atom: leaf
    | OPEN_BAR sum CLOSE_BAR    -> absolute
    | FRACTION part part        -> stacked
    | RADICAL bracket           -> radical
    | ROOT bracket part         -> root
leaf: NUMBER | NAME | CONSTANT
bracket: OPEN sum (COMMA sum)* CLOSE

%declare NUMBER NAME CONSTANT FUNCTION RADICAL ROOT FRACTION PLUS MINUS TIMES OVER POWER LOWER
%declare OPEN CLOSE OPEN_BAR CLOSE_BAR COMMA
"""
_LEAVES: dict[str, Kind] = {"NUMBER": "number", "NAME": "name", "CONSTANT": "constant"}


@dataclass
class _Head:
    function: Token
    base: Syntax | None
    exponent: Syntax | None


def _node(kind: Kind, position: int, *children: Syntax, text: str = "") -> Syntax:
    nesting = max([child.nesting for child in children]) + (kind == "group")
    last = children[-1]
    wraps = kind in ("power", "call") or kind == last.kind == "negative"
    if wraps and last.kind != "group" and last.children:
        nesting = max(nesting, last.nesting + 1)  # x^x^x, sin sin x and --x nest without brackets
    if nesting > limits.FORMULA_NESTING:
        raise mistake(f"The formula is nested more than {limits.FORMULA_NESTING} deep.", position)
    return Syntax(kind, list(children), text, position, nesting=nesting)


def _extended(kind: Kind, left: Syntax, right: Syntax) -> Syntax:
    if left.kind != kind:
        return _node(kind, left.position, left, right)
    left.children.append(right)
    left.nesting = max(left.nesting, right.nesting)
    return left


def _call(name: str, position: int, *args: Syntax) -> Syntax:
    function = FUNCTIONS[name]
    if not function.fewest <= len(args) <= function.most:
        more = " or more" if function.most == ANY_NUMBER else ""
        wanted = "one argument" if function.fewest == 1 else f"{function.fewest}{more} arguments"
        advice = " Write a decimal with a point: 0.5." if len(args) > function.most else ""
        raise mistake(f"{name} takes {wanted}, and here has {len(args)}.{advice}", position)
    return _node("call", position, *args, text=name)


def _apply(head: _Head, args: list[Syntax], loose: bool) -> Syntax:
    name, position, exponent = str(head.function), position_of(head.function), head.exponent
    if head.base is not None:
        if name != "log" or len(args) > 1:
            raise mistake("Only log takes a subscript, as in log_2(x).", head.base.position)
        args = [*args, head.base]
    if exponent is not None and _is_minus_one(ungrouped(exponent)):
        if name not in INVERSES:
            raise mistake(
                f"{name}^-1 may be an inverse or a reciprocal. For the second, write 1/{name}(…).",
                exponent.position,
            )
        name, exponent = INVERSES[name], None
    call = _call(name, position, *args)
    call.loose = loose
    return call if exponent is None else _node("power", position, call, exponent)


def _is_minus_one(tree: Syntax) -> bool:
    return tree.kind == "negative" and tree.children[0].text == "1"


def _last_factor(tree: Syntax) -> Syntax:
    return tree.children[-1] if tree.kind == "product" else tree


def _awaits_angle(call: Syntax) -> bool:
    """True of the `sin 2π` in `sin 2π(x + 1)`: nobody means the sine of that constant alone."""
    if not call.loose or call.text not in INVERSES:
        return False
    argument = call.children[0]
    factors = argument.children if argument.kind == "product" else [argument]
    return all(factor.kind in ("number", "constant") for factor in factors)


@v_args(inline=True)
class _Builder(Transformer[Token, Syntax]):
    def leaf(self, token: Token) -> Syntax:
        return Syntax(_LEAVES[token.type], [], str(token), position_of(token))

    def bracket(self, opening: Token, *inside: Syntax | Token) -> Syntax:
        items = [item for item in inside if isinstance(item, Syntax)]
        return _node("group", position_of(opening), *items)

    def add(self, left: Syntax, _: Token, right: Syntax) -> Syntax:
        return _extended("sum", left, right)

    def subtract(self, left: Syntax, sign: Token, right: Syntax) -> Syntax:
        return _extended("sum", left, self.negative(sign, right))

    def negative(self, sign: Token, operand: Syntax) -> Syntax:
        return _node("negative", position_of(sign), operand)

    def positive(self, _: Token, operand: Syntax) -> Syntax:
        return operand

    def multiply(self, left: Syntax, _: Token, right: Syntax) -> Syntax:
        return _extended("product", left, right)

    def juxtapose(self, left: Syntax, right: Syntax) -> Syntax:
        last = _last_factor(left)
        first = right.children[0] if right.kind == "power" else right
        if first.kind == "number" and last.kind != "power" and not last.stacked:
            raise mistake(
                f"An operator is missing before {first.text[:30]}. Write ^ for a power "
                "(a paste can lose its superscripts) or * for a product.",
                first.position,
            )
        right.unsigned = True
        if first.kind == "group" and _awaits_angle(last):
            last.children[0] = _extended("product", last.children[0], right)
            left.nesting = last.nesting = max(left.nesting, right.nesting)
            return left
        return _extended("product", left, right)

    def divide(self, above: Syntax, _: Token, below: Syntax) -> Syntax:
        return _node("fraction", above.position, above, below)

    def stacked(self, command: Token, above: Syntax, below: Syntax) -> Syntax:
        return replace(_node("fraction", position_of(command), above, below), stacked=True)

    def power(self, base: Syntax, _: Token, exponent: Syntax) -> Syntax:
        return _node("power", base.position, base, exponent)

    def absolute(self, opening: Token, inside: Syntax, _: Token) -> Syntax:
        return _call("abs", position_of(opening), self.bracket(opening, inside))

    def radical(self, sign: Token, inside: Syntax) -> Syntax:
        return _call(str(sign), position_of(sign), inside)

    def loose_radical(self, sign: Token, inside: Syntax) -> Syntax:
        return replace(self.radical(sign, inside), loose=True)

    def root(self, command: Token, degree: Syntax, inside: Syntax) -> Syntax:
        return _call("root", position_of(command), inside, degree)

    def head(self, function: Token, *scripts: Token | Syntax | None) -> _Head:
        base, exponent = (part if isinstance(part, Syntax) else None for part in scripts[1::2])
        return _Head(function, base, exponent)

    def call(self, head: _Head, bracket: Syntax) -> Syntax:
        listed = bracket
        while len(listed.children) == 1 and listed.children[0].kind == "group":  # max([x, y])
            listed = listed.children[0]
        args = [replace(bracket, children=[item]) for item in listed.children]
        return _apply(head, args, loose=False)

    def loose_call(self, head: _Head, argument: Syntax) -> Syntax:
        return _apply(head, [argument], loose=True)


_PARSER = Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic", transformer=_Builder())


def parse(tokens: list[Token]) -> Syntax:
    """The tree of one or more tokens, whose brackets pair up."""
    parser = _PARSER.parse_interactive()
    for index, token in enumerate(tokens):
        try:
            parser.feed_token(token)
        except UnexpectedToken:
            message = _complaint(tokens[index - 1] if index else None, token)
            raise mistake(message, position_of(token)) from None
    try:
        tree: Syntax = parser.feed_token(Token("$END", ""))
    except UnexpectedToken:
        raise mistake(_complaint(tokens[-1], None), position_of(tokens[-1])) from None
    return tree


def _complaint(before: Token | None, token: Token | None) -> str:
    if token is not None and token.type == "LOWER":
        return "A subscript needs a letter before it and digits or letters in it, as in x_1."
    if before is None:
        return f"A formula cannot start with “{token}”."
    if before.type in ("FUNCTION", "RADICAL"):
        return f"{before} needs an argument, as in {before}(x)."
    if token is None:
        return f"The formula stops short: something must follow “{before[:30]}”."
    return f"Something is missing between “{before[:30]}” and “{token[:30]}”."
