package clientjs

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// missingGlobals lists the globals of Node that the script does not supply for itself.
func missingGlobals(tree *js.AST, values *values) []string {
	names := []string{"module", "exports", "require", "process", "global", "Buffer", "__dirname", "__filename", "setImmediate", "clearImmediate"}
	supply := func(name string) {
		// An unknown name may be any of them.
		names = slices.DeleteFunc(names, func(other string) bool { return name == "" || name == other })
	}
	for name := range values.writes {
		// A top-level var or function is declared, and so never looked up here.
		if global := globalName(name); global != "" {
			supply(global)
		}
	}
	for _, target := range values.members {
		object, name := member(target)
		// Any object may be the window, but those of x.exports and x[y] rarely are.
		if name != "" && name != "exports" || values.mayBeWindow(object) && !isThis(object) {
			supply(name)
		}
	}
	inspect(tree, func(node js.INode, _ []js.INode) {
		call, ok := node.(*js.CallExpr)
		if !ok {
			return
		}
		switch _, method := member(call.X); method {
		case "assign", "defineProperty", "defineProperties", "set":
			if _, args := callParts(call); len(args) > 1 && values.mayBeWindow(args[0]) && !isThis(args[0]) {
				for _, name := range definedNames(args[1:]) {
					supply(name)
				}
			}
		}
	})
	return names
}

// isThis picks out a bare this, which nearly always is an instance.
func isThis(expr js.IExpr) bool {
	return string(literalData(expr)) == "this"
}

// definedNames reads what Object.assign and its kin define, with "" for an unknown name.
func definedNames(args []js.IExpr) []string {
	if name, ok := stringValue(args[0]); ok {
		return []string{name}
	}
	var names []string
	for _, arg := range args {
		object, ok := arg.(*js.ObjectExpr)
		if !ok {
			return []string{""}
		}
		for _, property := range object.List {
			name, _ := propertyKey(property)
			names = append(names, name)
		}
	}
	return names
}
