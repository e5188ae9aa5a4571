package clientjs

import (
	"bytes"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// rejection is the fault of a script that a parser gave up on at offset.
func (s source) rejection(offset int) Fault {
	rest := s.text[offset:len(s.text):len(s.text)]
	token, data := js.NewLexer(parse.NewInputBytes(rest)).Next()
	if token == js.ImportToken || token == js.ExportToken {
		return s.fault(ModuleSyntax, "", span{offset, len(data)})
	}
	// A parser may stop only after import, which can also begin an expression.
	before := bytes.TrimRight(s.text[:offset], " \t.")
	if head, ok := bytes.CutSuffix(before, []byte("import")); ok && !js.IsIdentifierEnd(head) {
		return s.fault(ModuleSyntax, "", span{len(head), len("import")})
	}
	return s.fault(Syntax, "", span{offset, min(max(len(data), 1), len(rest))})
}

// moduleSyntax finds the first thing that only a module may hold.
func (s source) moduleSyntax(tree *js.AST) (span, bool) {
	regexps := map[int]bool{}
	names := map[int]bool{} // keywords used as property names, and import()
	passed := 0             // the last literal of the statements found innocent
	for _, stmt := range tree.List {
		keyword, last := js.ErrorToken, passed
		inspect(stmt, func(node js.INode, parents []js.INode) {
			if data := literalData(node); data != nil {
				offset := s.spanOf(data).offset
				last = max(last, offset)
				if data[0] == '/' {
					regexps[offset] = true
				} else if _, ok := js.Keywords[string(data)]; ok {
					names[offset] = true
				}
			} else if keyword == js.ErrorToken {
				keyword = moduleKeyword(node, parents)
			}
		})
		if keyword != js.ErrorToken {
			return s.findToken(regexps, func(token js.TokenType, offset int) bool {
				return token == keyword && offset >= passed && !names[offset]
			}), true
		}
		passed = last
	}
	return span{}, false
}

func moduleKeyword(node js.INode, parents []js.INode) js.TokenType {
	awaits := false
	switch node := node.(type) {
	case *js.ImportStmt, *js.ImportMetaExpr:
		return js.ImportToken
	case *js.ExportStmt:
		return js.ExportToken
	case *js.ForOfStmt:
		awaits = node.Await
	case *js.UnaryExpr:
		// To a classic script, await (x) is a call and await [x] an index.
		awaits = node.Op == js.AwaitToken && startsWithWord(node.X)
	}
	if !awaits {
		return js.ErrorToken
	}
	for _, parent := range parents {
		if _, ok := asFunction(parent); ok {
			return js.ErrorToken
		}
	}
	return js.AwaitToken
}

func startsWithWord(expr js.IExpr) bool {
	for inner, _ := chainLink(expr); inner != nil; inner, _ = chainLink(expr) {
		expr = inner
	}
	switch expr := expr.(type) {
	case *js.Var, *js.NewExpr:
		return true
	case *js.LiteralExpr:
		return expr.TokenType != js.RegExpToken
	}
	return false
}

// findToken lexes the text, which takes knowing where its regular expressions start.
func (s source) findToken(regexps map[int]bool, wanted func(token js.TokenType, offset int) bool) span {
	lexer := js.NewLexer(parse.NewInputBytes(s.text))
	for {
		token, data := lexer.Next()
		at := s.spanOf(data)
		switch {
		case token == js.ErrorToken:
			return span{}
		case wanted(token, at.offset):
			return at
		case regexps[at.offset]:
			lexer.RegExp()
		}
	}
}
