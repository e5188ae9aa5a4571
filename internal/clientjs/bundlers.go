package clientjs

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// The helpers of bundlers are known by what they do, as minifiers change their names.

// lazyModule is the body that a value such as __commonJS(body) or __esm(body)
// runs when first called, or nil.
func (v *values) lazyModule(callee js.IExpr) js.IExpr {
	call, ok := callee.(*js.CallExpr)
	if !ok || len(call.Args.List) != 1 {
		return nil
	}
	helper, ok := asFunction(v.resolve(call.X))
	if !ok || !runsOnce(helper) {
		return nil
	}
	body := call.Args.List[0].Value
	if named, ok := body.(*js.ObjectExpr); ok && len(named.List) == 1 {
		return named.List[0].Value
	}
	return body
}

// runsOnce recognises (body, memo) => () => (memo || body(), ...) and its variants.
func runsOnce(helper function) bool {
	inner, ok := asFunction(unwrap(helper.result()))
	if !ok || inner.deferred || len(inner.params) > 0 || len(helper.params) < 2 {
		return false
	}
	body, memo := helper.param(0), helper.param(1)
	for _, expr := range steps(inner.body.List) {
		guard, ok := expr.(*js.BinaryExpr)
		if !ok || variable(guard.X) == nil {
			continue
		}
		if guard.Op == js.OrToken && variable(guard.X) == memo || guard.Op == js.AndToken && variable(guard.X) == body {
			return slices.ContainsFunc(flatten(guard.Y), func(step js.IExpr) bool {
				call, ok := step.(*js.CallExpr)
				if !ok {
					return false
				}
				callee := unwrap(call.X)
				if index, ok := callee.(*js.IndexExpr); ok {
					callee = index.X
				}
				return body != nil && variable(callee) == body
			})
		}
	}
	return false
}

// tableModule is the module that a call of webpack's require function runs, or
// nil. That function calls table[id](module, exports, itself).
func (v *values) tableModule(callee js.IExpr, args []js.IExpr) js.IExpr {
	f, ok := asFunction(callee)
	if !ok || f.deferred || len(f.params) != 1 || f.param(0) == nil || len(args) != 1 {
		return nil
	}
	id, ok := constant(args[0])
	if !ok {
		return nil
	}
	for _, expr := range steps(f.body.List) {
		call, ok := expr.(*js.CallExpr)
		if !ok {
			continue
		}
		entry, passed := callParts(call)
		index, ok := entry.(*js.IndexExpr)
		if !ok || variable(index.Y) != f.param(0) || len(passed) != 3 || v.resolve(passed[2]) != callee {
			continue
		}
		if table, ok := v.resolve(index.X).(*js.ObjectExpr); ok {
			return propertyValue(table, id)
		}
	}
	return nil
}

// steps lists the expressions that a helper's statements evaluate without
// catching their errors for good.
func steps(stmts []js.IStmt) []js.IExpr {
	var list []js.IExpr
	for _, stmt := range stmts {
		switch s := stmt.(type) {
		case *js.ExprStmt:
			list = append(list, flatten(s.Value)...)
		case *js.ReturnStmt:
			return append(list, flatten(s.Value)...)
		case *js.TryStmt:
			if rethrows(s) {
				list = append(list, steps(s.Body.List)...)
			}
		}
	}
	return list
}

func rethrows(try *js.TryStmt) bool {
	if try.Finally != nil || len(try.Catch.List) != 1 {
		return false
	}
	_, ok := try.Catch.List[0].(*js.ThrowStmt)
	return ok
}

// flatten splits a sequence into its parts, and takes the value from an assignment.
func flatten(expr js.IExpr) []js.IExpr {
	switch e := expr.(type) {
	case *js.GroupExpr:
		return flatten(e.X)
	case *js.CommaExpr:
		var parts []js.IExpr
		for _, part := range e.List {
			parts = append(parts, flatten(part)...)
		}
		return parts
	case *js.BinaryExpr:
		if e.Op == js.EqToken {
			return flatten(e.Y)
		}
	}
	return []js.IExpr{expr}
}

// shimmed is r, for the value (() => typeof r !== "undefined" ? r : ...)() that
// esbuild and rolldown call __require. Otherwise it is nil.
func shimmed(callee js.IExpr) js.IExpr {
	if call, ok := callee.(*js.CallExpr); ok {
		if f, ok := asFunction(unwrap(call.X)); ok {
			callee = unwrap(f.result())
		}
	}
	choice, ok := callee.(*js.CondExpr)
	if !ok {
		return nil
	}
	test, ok := choice.Cond.(*js.BinaryExpr)
	if !ok {
		return nil
	}
	typeOf, ok := test.X.(*js.UnaryExpr)
	if !ok || typeOf.Op != js.TypeofToken || variable(typeOf.X) == nil || variable(typeOf.X) != variable(choice.X) {
		return nil
	}
	word, _ := stringValue(test.Y)
	if word == "undefined" && (test.Op == js.NotEqEqToken || test.Op == js.NotEqToken) || word == "u" && test.Op == js.LtToken {
		return choice.X
	}
	return nil
}
