package match

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"

	"canvass/internal/chars"
)

// explain turns an error of regexp/syntax into one that names the pattern
// and, for the constructs that other engines have, says what to write instead.
func explain(p Pattern, err error) error {
	var syntaxErr *syntax.Error
	if !errors.As(err, &syntaxErr) {
		return fmt.Errorf("pattern %#q: %w", p.Expr, err)
	}
	return fmt.Errorf("pattern %#q: %s", p.Expr, advice(syntaxErr))
}

func advice(err *syntax.Error) string {
	at := err.Expr
	startsWith := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(at, prefix) {
				return true
			}
		}
		return false
	}
	plain := fmt.Sprintf("%s: %#q", err.Code, at)

	switch err.Code {
	case syntax.ErrInvalidPerlOp, syntax.ErrInvalidNamedCapture:
		switch {
		case startsWith("(?=", "(?<="):
			return "lookahead and lookbehind are not supported; whole lines are matched, so write `a(?=b)` and `(?<=a)b` as `ab`"
		case startsWith("(?!", "(?<!"):
			return "negative lookahead and lookbehind are not supported; use `\\b` or a negated class such as `(^|[^.])`, or put what must not match in the selector's `unless:`"
		case startsWith("(?>"):
			return "atomic groups are not supported; matching never backtracks, so write `(?>a)` as `(?:a)`"
		case at == "(?P": // as in (?P=name)
			return noBackreferences
		case startsWith("(?("):
			return "conditionals are not supported; write both cases out, as in `ab|cd`"
		case startsWith("(?R", "(?&"), len(at) == 3 && chars.IsDigit(at[2]):
			return "recursion is not supported; write out as many levels as you need"
		case startsWith("(?#"):
			return "comments are not supported inside a pattern; remove the `(?#...)`"
		case strings.HasSuffix(at, "x"):
			return "the `x` flag is not supported; remove it, with the pattern's spaces and comments"
		}
		return plain + "; groups are `(a)`, `(?:a)` and `(?P<name>a)`, and the flags are i, m, s and U"
	case syntax.ErrInvalidRepeatOp:
		if strings.HasSuffix(at, "+") {
			return fmt.Sprintf("possessive repeats are not supported; matching never backtracks, so write %#q as %#q", at, at[:len(at)-1])
		}
	case syntax.ErrInvalidRepeatSize:
		return plain + "; counts go up to 1000, also when nested repeats are multiplied, and the smaller comes first"
	case syntax.ErrInvalidEscape:
		if len(at) > 1 && chars.IsDigit(at[1]) || startsWith(`\k`, `\g`) {
			return noBackreferences
		}
		if instead, ok := escapeAdvice(at); ok {
			return fmt.Sprintf("%#q is not supported; %s", at, instead)
		}
	case syntax.ErrMissingParen, syntax.ErrUnexpectedParen:
		return string(err.Code) + "; write `\\(` or `\\)` to match a parenthesis itself"
	case syntax.ErrMissingBracket:
		return plain + "; write `\\[` to match the bracket itself"
	case syntax.ErrMissingRepeatArgument:
		return plain + "; write `.*` for any text, or put a backslash before the character to match it itself"
	case syntax.ErrTrailingBackslash:
		return string(err.Code) + "; write `\\\\` to match a backslash itself"
	case syntax.ErrInvalidUTF8:
		return "it is not valid UTF-8; save it as UTF-8, and write `\\x{FFFD}` to match any invalid byte"
	}
	return plain
}

const noBackreferences = "backreferences are not supported; repeat the group's pattern, or write each case out, as in `\"[^\"]*\"|'[^']*'`"

func escapeAdvice(escape string) (string, bool) {
	switch escape {
	case `\Z`:
		return "write `$`", true
	case `\h`:
		return "write `[ \\t]`", true
	case `\H`:
		return "write `[^ \\t]`", true
	case `\N`, `\X`, `\C`:
		return "write `.`", true
	case `\e`:
		return "write `\\x1b`", true
	case `\u`, `\U`:
		return "write the code point as `\\x{20AC}`", true
	case `\K`, `\G`:
		return "whole lines are matched, so remove it", true
	case `\R`:
		return "a pattern matches within one line, so write `\\r?$`", true
	}
	return "", false
}
