package clientjs

import (
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// inspect visits every node, with its ancestors from the outermost on.
func inspect(root js.INode, visit func(node js.INode, parents []js.INode)) {
	js.Walk(&inspector{visit: visit}, root)
}

type inspector struct {
	visit   func(js.INode, []js.INode)
	parents []js.INode
}

func (i *inspector) Enter(node js.INode) js.IVisitor {
	i.visit(node, i.parents)
	i.parents = append(i.parents, node)
	// js.Walk does not look into these names.
	if name, ok := node.(*js.ClassElementName); ok {
		js.Walk(i, &name.PropertyName)
	}
	return i
}

func (i *inspector) Exit(js.INode) { i.parents = i.parents[:len(i.parents)-1] }

// function is any of the three ways to write one.
type function struct {
	params []js.BindingElement
	body   *js.BlockStmt
	// deferred is set for async functions and generators, whose errors do not reach the caller.
	deferred bool
}

func asFunction(node js.INode) (function, bool) {
	switch f := node.(type) {
	case *js.FuncDecl:
		return function{f.Params.List, &f.Body, f.Async || f.Generator}, true
	case *js.MethodDecl:
		return function{f.Params.List, &f.Body, f.Async || f.Generator}, true
	case *js.ArrowFunc:
		return function{f.Params.List, &f.Body, f.Async}, true
	}
	return function{}, false
}

// param is the variable of a plain parameter, or nil.
func (f function) param(index int) *js.Var {
	if index >= len(f.params) {
		return nil
	}
	return variable(f.params[index].Binding)
}

// result is what a function returns if it does nothing else, or nil.
func (f function) result() js.IExpr {
	if len(f.body.List) == 1 && !f.deferred {
		if stmt, ok := f.body.List[0].(*js.ReturnStmt); ok {
			return stmt.Value
		}
	}
	return nil
}

// variable is the one Var that all uses of a variable share, or nil for another node.
func variable(node js.INode) *js.Var {
	v, _ := node.(*js.Var)
	for v != nil && v.Link != nil {
		v = v.Link
	}
	return v
}

// globalName is the name of a variable that the script does not declare, or "".
func globalName(node js.INode) string {
	if v := variable(node); v != nil && v.Decl == js.NoDecl {
		return string(v.Data)
	}
	return ""
}

// unwrap strips parentheses, and the commas of (0, f).
func unwrap(expr js.IExpr) js.IExpr {
	for {
		switch e := expr.(type) {
		case *js.GroupExpr:
			expr = e.X
		case *js.CommaExpr:
			expr = e.List[len(e.List)-1]
		default:
			return expr
		}
	}
}

// chainLink is what a member access or a call applies to, or nil.
func chainLink(expr js.IExpr) (inner js.IExpr, optional bool) {
	switch e := expr.(type) {
	case *js.DotExpr:
		return e.X, e.Optional
	case *js.IndexExpr:
		return e.X, e.Optional
	case *js.CallExpr:
		return e.X, e.Optional
	}
	return nil, false
}

// member splits a.b and a["b"]. The name is "" if it is computed, and the
// object nil if the node is no member access.
func member(node js.INode) (object js.IExpr, name string) {
	switch e := node.(type) {
	case *js.DotExpr:
		return e.X, string(literalData(e.Y))
	case *js.IndexExpr:
		name, _ = constant(e.Y)
		return e.X, name
	}
	return nil, ""
}

// callParts sees through f.call(this, ...), and drops the arguments from a spread on.
func callParts(call *js.CallExpr) (callee js.IExpr, args []js.IExpr) {
	for _, arg := range call.Args.List {
		if arg.Rest {
			break
		}
		args = append(args, arg.Value)
	}
	callee = unwrap(call.X)
	if object, name := member(callee); name == "call" && len(args) > 0 {
		return unwrap(object), args[1:]
	}
	return callee, args
}

// literalData is the token of a literal, a property name or a template without substitutions.
func literalData(node js.INode) []byte {
	switch n := node.(type) {
	case *js.LiteralExpr:
		return n.Data
	case js.LiteralExpr:
		return n.Data
	case *js.TemplateExpr:
		if n.Tag == nil && len(n.List) == 0 {
			return n.Tail
		}
	}
	return nil
}

// stringValue reads a string literal. It gives up on escapes that Go reads otherwise.
func stringValue(node js.INode) (string, bool) {
	data := literalData(node)
	if len(data) < 2 || !strings.ContainsRune("\"'`", rune(data[0])) {
		return "", false
	}
	var value strings.Builder
	for rest := string(data[1 : len(data)-1]); rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil || strings.HasPrefix(rest, `\a`) || strings.HasPrefix(rest, `\U`) {
			return "", false
		}
		value.WriteRune(r)
		rest = tail
	}
	return value.String(), true
}

// constant reads a string or a number as a property key.
func constant(node js.INode) (string, bool) {
	if literal, ok := node.(*js.LiteralExpr); ok && js.IsNumeric(literal.TokenType) {
		return string(literal.Data), true
	}
	return stringValue(node)
}

// propertyKey is the name of a property, unless it is computed or a spread.
func propertyKey(property js.Property) (string, bool) {
	name := property.Name
	if method, ok := property.Value.(*js.MethodDecl); ok {
		name = &method.Name.PropertyName
	}
	switch {
	case name == nil:
		return "", false
	case name.IsComputed():
		return constant(name.Computed)
	case name.Literal.TokenType == js.IdentifierToken:
		return string(name.Literal.Data), true
	}
	return constant(&name.Literal)
}

// propertyValue is nil if the object lacks the key, or something may override it.
func propertyValue(object *js.ObjectExpr, key string) js.IExpr {
	var value js.IExpr
	for _, property := range object.List {
		name, known := propertyKey(property)
		method, isMethod := property.Value.(*js.MethodDecl)
		switch {
		case !known, name == key && isMethod && (method.Get || method.Set):
			value = nil
		case name == key:
			value = property.Value
		}
	}
	return value
}
