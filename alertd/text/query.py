"""The query language: AND, OR, NOT, brackets, "phrases", NEAR/n and a trailing *."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedInput

from alertd.text.normalise import pieces

LONGEST_QUERY, DEEPEST_QUERY, LONGEST_TERM = 10_000, 30, 200
_DEFAULT_NEAR = 10
_QUOTES = str.maketrans("“”„‟«»", '""""""')
_GRAMMAR = r"""
?start: either
?either: both (_OR both)*
?both: single (_AND? single)*
?single: near | _NOT single -> negation
?near: atom | near NEAR atom
?atom: WORD -> term | PHRASE -> term | "(" either ")"
_OR.2: /(?i:or)(?![^\s()"])/
_AND.2: /(?i:and)(?![^\s()"])/
_NOT.2: /(?i:not)(?![^\s()"])/
NEAR.2: /(NEAR|(?i:near)\/[0-9]{1,4})(?![^\s()"])/
PHRASE: /"[^"]*"\*?/
WORD: /[^\s()"]+/
%ignore /\s+/
"""


@dataclass(frozen=True)
class Term:
    text: str


@dataclass(frozen=True)
class And:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Query, ...]


@dataclass(frozen=True)
class Not:
    part: Query


@dataclass(frozen=True)
class Near:
    parts: tuple[Query, Query]
    distance: int  # the most words that may stand between them


Query = Term | And | Or | Not | Near


class QueryError(ValueError):
    def __init__(self, query: str, place: int, reason: str) -> None:
        start = max(0, place - 50)
        excerpt = query[start : place + 30].replace("\n", " ")
        super().__init__(f"{reason}, at character {place + 1}:\n    {excerpt}\n    {' ' * (place - start)}^")


def clean_term(text: str) -> str:
    """A word or phrase as it is matched and shown."""
    term = " ".join(text.translate(_QUOTES).replace('"', "").split())
    if len(term) > LONGEST_TERM:
        raise ValueError(f"a term has at most {LONGEST_TERM:,} characters")
    if not pieces(term, "en"):
        raise ValueError(f"{text!r} has no letters or digits")
    if "*" in term[:-1]:
        raise ValueError("* works only at the end of a term")
    if term.endswith("*") and len(pieces(term, "en")[-1].plain) < 2:
        raise ValueError("* needs at least two letters before it")
    return term


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", propagate_positions=True)


@lru_cache(maxsize=10_000)
def parse(query: str) -> Query:
    if len(query) > LONGEST_QUERY:
        raise QueryError(query, LONGEST_QUERY, f"a query has at most {LONGEST_QUERY:,} characters")
    try:
        tree = _parser().parse(query.translate(_QUOTES))
    except UnexpectedInput as error:
        raise _syntax_error(query, error) from None
    node = _convert(tree, query, 0)
    if not is_positive(node):
        raise QueryError(
            query, 0, "this would match nearly everything: put a word before NOT, as in rail AND NOT model"
        )
    return node


def _syntax_error(query: str, error: UnexpectedInput) -> QueryError:
    token: Token | None = getattr(error, "token", None)
    if token is None:
        return QueryError(query, error.pos_in_stream or 0, "this quotation mark is never closed")
    if token.type != "$END":
        return QueryError(
            query, token.start_pos or 0, f"{token} does not belong here; to look for a word, put it in quotes"
        )
    unclosed = query.count("(") > query.count(")")
    return QueryError(query, len(query), "a closing bracket is missing" if unclosed else "a word is missing")


def _convert(tree: Tree[Token], query: str, depth: int) -> Query:
    place = tree.meta.start_pos
    if depth > DEEPEST_QUERY:
        raise QueryError(query, place, f"a query is at most {DEEPEST_QUERY} levels deep")
    parts = tuple(_convert(child, query, depth + 1) for child in tree.children if isinstance(child, Tree))
    text = "".join(child for child in tree.children if isinstance(child, Token))
    match tree.data:
        case "term":
            if text.lower().startswith("near/"):
                raise QueryError(query, place, "NEAR/ needs a number of words, as in NEAR/5")
            if text[0] == "-" or text in ("&&", "&"):
                raise QueryError(query, place, "write NOT to leave a word out, and AND to require both")
            try:
                return Term(clean_term(text))
            except ValueError as error:
                raise QueryError(query, place, str(error)) from None
        case "near":
            if not all(map(_has_place, parts)):
                raise QueryError(query, place, "NEAR joins words, phrases or ORs of them, not AND or NOT")
            return Near((parts[0], parts[1]), int(text.partition("/")[2] or _DEFAULT_NEAR))
        case "negation":
            return Not(parts[0])
    return And(parts) if tree.data == "both" else Or(parts)


def _has_place(node: Query) -> bool:
    return isinstance(node, Term | Near) or (isinstance(node, Or) and all(map(_has_place, node.parts)))


def is_positive(node: Query) -> bool:
    """Whether it can hold only if some term is present."""
    if isinstance(node, Term | Not):
        return isinstance(node, Term)
    return (all if isinstance(node, Or) else any)(map(is_positive, node.parts))


def walk(node: Query) -> Iterator[Query]:
    yield node
    if not isinstance(node, Term):
        for part in (node.part,) if isinstance(node, Not) else node.parts:
            yield from walk(part)


def terms_of(node: Query) -> list[str]:
    return [part.text for part in walk(node) if isinstance(part, Term)]
