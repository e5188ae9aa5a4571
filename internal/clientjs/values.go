package clientjs

import (
	"maps"
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// maxHops bounds how many variables and calls one value is followed through.
const maxHops = 32

// values knows what the variables that are written only once stand for.
type values struct {
	writes   map[*js.Var]int
	mentions map[*js.Var]int
	written  map[*js.Var]js.IExpr
	// members are the targets of assignments such as a.b = c.
	members []js.IExpr
}

func findValues(tree *js.AST) *values {
	v := &values{writes: map[*js.Var]int{}, mentions: map[*js.Var]int{}, written: map[*js.Var]js.IExpr{}}
	inspect(tree, v.note)
	return v
}

func (v *values) note(node js.INode, _ []js.INode) {
	switch n := node.(type) {
	case *js.Var:
		v.mentions[variable(n)]++
	case *js.VarDecl:
		for _, element := range n.List {
			if element.Default != nil || n.InForInOf {
				v.write(element.Binding, element.Default)
			}
		}
	case *js.Params:
		for _, element := range n.List {
			v.write(element.Binding, nil)
			if element.Default != nil {
				v.write(element.Binding, nil)
			}
		}
	case *js.FuncDecl:
		if n.Name != nil {
			v.write(n.Name, n)
		}
	case *js.ClassDecl:
		if n.Name != nil {
			v.write(n.Name, nil)
		}
	case *js.TryStmt:
		v.write(n.Binding, nil)
	case *js.ForInStmt:
		v.write(n.Init, nil)
	case *js.ForOfStmt:
		v.write(n.Init, nil)
	case *js.UnaryExpr:
		if slices.Contains([]js.TokenType{js.PreIncrToken, js.PreDecrToken, js.PostIncrToken, js.PostDecrToken}, n.Op) {
			v.write(n.X, nil)
		}
	case *js.BinaryExpr:
		if n.Op == js.EqToken {
			v.write(n.X, n.Y)
		} else if isUpdate(n.Op) {
			v.write(n.X, nil)
		}
	case *js.CallExpr:
		maps.Copy(v.written, immediateArguments(n))
	}
}

// isUpdate says whether an operator is one like += or ||=.
func isUpdate(op js.TokenType) bool {
	switch op {
	case js.AddEqToken, js.SubEqToken, js.MulEqToken, js.DivEqToken, js.ModEqToken, js.ExpEqToken,
		js.LtLtEqToken, js.GtGtEqToken, js.GtGtGtEqToken, js.BitAndEqToken, js.BitOrEqToken, js.BitXorEqToken,
		js.AndEqToken, js.OrEqToken, js.NullishEqToken:
		return true
	}
	return false
}

// write notes an assignment. The value is nil if it is not known.
func (v *values) write(target js.INode, value js.IExpr) {
	switch t := target.(type) {
	case *js.Var:
		v.writes[variable(t)]++
		if value != nil {
			v.written[variable(t)] = value
		}
	case *js.DotExpr:
		v.members = append(v.members, t)
	case *js.IndexExpr:
		v.members = append(v.members, t)
	case *js.GroupExpr:
		v.write(t.X, value)
	case *js.BinaryExpr:
		v.write(t.X, nil)
	case *js.ArrayExpr:
		for _, element := range t.List {
			v.write(element.Value, nil)
		}
	case *js.ObjectExpr:
		for _, property := range t.List {
			v.write(property.Value, nil)
		}
	case *js.BindingArray:
		for _, element := range t.List {
			v.write(element.Binding, nil)
		}
		v.write(t.Rest, nil)
	case *js.BindingObject:
		for _, item := range t.List {
			v.write(item.Value.Binding, nil)
		}
	}
}

// immediateArguments pairs the parameters of a function that is called where it
// is written, and so by nobody else, with their arguments.
func immediateArguments(call *js.CallExpr) map[*js.Var]js.IExpr {
	callee, args := callParts(call)
	f, ok := asFunction(callee)
	if named, isDecl := callee.(*js.FuncDecl); !ok || isDecl && named.Name != nil {
		return nil
	}
	pairs := map[*js.Var]js.IExpr{}
	for i, arg := range args {
		if param := f.param(i); param != nil {
			pairs[param] = arg
		}
	}
	return pairs
}

// resolve follows an expression as far as its value is sure. A variable that is
// not yet written holds undefined instead, but no caller's use of it survives that.
func (v *values) resolve(expr js.IExpr) js.IExpr {
	for range maxHops {
		expr = unwrap(expr)
		name := variable(expr)
		if name == nil {
			break
		}
		if !v.isFixed(name) || v.written[name] == nil {
			return name
		}
		expr = v.written[name]
	}
	return expr
}

// isFixed says whether a declared variable keeps its first value.
func (v *values) isFixed(name *js.Var) bool {
	return name != nil && name.Decl != js.NoDecl && v.writes[name] == 1
}

// object resolves an object literal that nothing else can have changed.
func (v *values) object(expr js.IExpr) *js.ObjectExpr {
	expr = unwrap(expr)
	const declarationAndThisUse = 2
	if name := variable(expr); v.isFixed(name) && v.mentions[name] == declarationAndThisUse {
		expr = unwrap(v.written[name])
	}
	object, _ := expr.(*js.ObjectExpr)
	return object
}

// mayBeWindow says whether an expression names the global object, or chooses among such names.
func (v *values) mayBeWindow(expr js.IExpr) bool {
	pending := []js.IExpr{expr}
	for i := 0; i < len(pending) && i < maxHops; i++ {
		switch e := v.resolve(pending[i]).(type) {
		case *js.CondExpr:
			pending = append(pending, e.X, e.Y)
		case *js.BinaryExpr:
			pending = append(pending, e.X, e.Y)
		case *js.Var:
			if slices.Contains([]string{"window", "globalThis", "self", "top", "parent", "frames"}, globalName(e)) {
				return true
			}
		case *js.LiteralExpr:
			if e.TokenType == js.ThisToken {
				return true
			}
		}
	}
	return false
}
