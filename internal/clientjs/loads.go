package clientjs

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

const (
	loaderName = "__ModuleLoader__"
	// maxAliases bounds how many variables the loader is followed through.
	maxAliases = 4
)

// loads is every way in which a script may register, whether or not that code runs.
type loads struct {
	values *values
	calls  []*js.CallExpr
	// lost is set if the loader goes where it cannot be followed, so that calls may be incomplete.
	lost bool
	// disguised is set if the script could reach the loader without naming it.
	disguised bool
	holders   map[*js.Var]bool
	// lookalikes are the object literals with an id and a factory.
	lookalikes []*js.ObjectExpr

	// A factory runs only once its script has registered, so what it does with
	// the loader is too late for that, and only sets loadsLater.
	loadsLater   bool
	factory      js.IExpr
	factoryDepth int // 0 outside factory
}

func findLoads(tree *js.AST, values *values) *loads {
	holders := map[*js.Var]bool{}
	for range maxAliases {
		l := &loads{values: values, holders: holders}
		known := len(holders)
		inspect(tree, l.note)
		if len(holders) == known {
			l.accountForLookalikes()
			return l
		}
	}
	return &loads{lost: true}
}

func (l *loads) note(node js.INode, parents []js.INode) {
	if l.factoryDepth > 0 && len(parents) > l.factoryDepth {
		l.loadsLater = l.loadsLater || l.mayBeLoader(node)
		return
	}
	l.factoryDepth = 0
	if l.mayBeLoader(node) {
		l.follow(node, parents)
	}
	switch n := node.(type) {
	case *js.FuncDecl, *js.ArrowFunc, *js.MethodDecl:
		if n == l.factory {
			l.factoryDepth = len(parents)
		}
	case *js.Var:
		l.disguised = l.disguised || globalName(n) == "eval"
	case *js.DotExpr, *js.IndexExpr:
		object, name := member(n)
		l.disguised = l.disguised || name == "eval" || name == "" && l.mayComputeLoader(n, object, parents)
	case *js.CallExpr:
		l.disguised = l.disguised || compilesText(n.X, &n.Args)
		if object, name := member(n.X); name == "load" && l.mayBeLoader(object) && len(n.Args.List) == 1 {
			if entry, ok := n.Args.List[0].Value.(*js.ObjectExpr); ok {
				l.factory = propertyValue(entry, "factory")
			}
		}
	case *js.NewExpr:
		l.disguised = l.disguised || compilesText(n.X, n.Args)
	case *js.ObjectExpr:
		if hasKey(n, "factory") && hasKey(n, "id") {
			l.lookalikes = append(l.lookalikes, n)
		}
	case *js.TemplatePart:
		l.disguised = l.disguised || bytes.Contains(n.Value, []byte(loaderName))
	case *js.TemplateExpr:
		l.noteText(n, n.Tail, parents)
	case *js.LiteralExpr:
		l.noteText(n, n.Data, parents)
	}
}

func (l *loads) mayBeLoader(node js.INode) bool {
	if v := variable(node); v != nil {
		return l.holders[v] || string(v.Data) == loaderName
	}
	_, name := member(node)
	return name == loaderName
}

// noteText looks for the loader's name as a string, a destructured key or part of a longer text.
func (l *loads) noteText(node js.INode, data []byte, parents []js.INode) {
	if !bytes.Contains(data, []byte(loaderName)) {
		return
	}
	parent := parents[len(parents)-1]
	if _, name := member(parent); name == loaderName {
		return
	}
	if test, ok := parent.(*js.BinaryExpr); ok && test.Op == js.InToken {
		return
	}
	l.disguised = true
	value, isString := stringValue(node)
	l.lost = l.lost || !isString || value == loaderName || strings.Contains(value, loaderName+".load(")
}

// mayComputeLoader recognises window[x], and the a[x][y](z) of obfuscated code.
func (l *loads) mayComputeLoader(access js.INode, object js.IExpr, parents []js.INode) bool {
	switch parent := parents[len(parents)-1].(type) {
	case *js.BinaryExpr:
		if parent.Op == js.EqToken && parent.X == access {
			return false
		}
	case *js.CallExpr:
		if inner, name := member(object); inner != nil && name == "" && parent.X == access && len(parent.Args.List) == 1 {
			return true
		}
	}
	return l.values.mayBeWindow(object)
}

// compilesText recognises Function(x), where x is not plain to see.
func compilesText(callee js.IExpr, args *js.Args) bool {
	return globalName(callee) == "Function" && args != nil &&
		slices.ContainsFunc(args.List, func(arg js.Arg) bool { return literalData(arg.Value) == nil })
}

// hasKey takes "" for a key that is not known.
func hasKey(object *js.ObjectExpr, key string) bool {
	return slices.ContainsFunc(object.List, func(property js.Property) bool {
		name, _ := propertyKey(property)
		return name == key
	})
}

// follow traces a value that may be the loader, outwards to where it is used.
func (l *loads) follow(node js.INode, parents []js.INode) {
	isMethod := false // node is now the loader's load, not the loader
	for i, parent := range slices.Backward(parents) {
		switch p := parent.(type) {
		case *js.GroupExpr, *js.CommaExpr:
		case *js.CondExpr:
			if p.Cond == node {
				return
			}
		case *js.IfStmt, *js.ExprStmt, *js.UnaryExpr:
			return
		case *js.BinaryExpr:
			switch {
			case p.Op == js.EqToken && p.X == node:
				l.lost = l.lost || variable(node) == nil
				return
			case p.Op == js.EqToken:
				l.hold(variable(p.X), isMethod)
			case isUpdate(p.Op):
				l.lost = true
				return
			case !isLogical(p.Op), p.Op == js.AndToken && p.X == node:
				return
			}
		case *js.BindingElement:
			if p.Binding != node {
				l.hold(variable(p.Binding), isMethod)
			}
			return
		case *js.Arg:
			l.hold(receiver(p, parents[i-2]), isMethod)
			return
		case *js.CallExpr:
			if isMethod {
				l.calls = append(l.calls, p)
			} else {
				l.lost = true
			}
			return
		default:
			if _, name := member(p); name != "load" || isMethod {
				l.lost = true
				return
			}
			isMethod = true
		}
		node = parent
	}
}

func isLogical(op js.TokenType) bool {
	return op == js.AndToken || op == js.OrToken || op == js.NullishToken
}

// receiver is the parameter that an argument surely goes to, or nil.
func receiver(arg *js.Arg, caller js.INode) *js.Var {
	if call, ok := caller.(*js.CallExpr); ok {
		for param, value := range immediateArguments(call) {
			if value == arg.Value {
				return param
			}
		}
	}
	return nil
}

func (l *loads) hold(holder *js.Var, isMethod bool) {
	if holder == nil || holder.Decl == js.NoDecl || isMethod {
		l.lost = true
		return
	}
	l.holders[holder] = true
}

// argument is the object that a load call passes, or nil if that is not known.
func (l *loads) argument(call *js.CallExpr) *js.ObjectExpr {
	if _, args := callParts(call); len(args) > 0 {
		return l.values.object(args[0])
	}
	return nil
}

// lacksID recognises load("name", f) and load({name, factory}), at which the loader throws.
func (l *loads) lacksID(call *js.CallExpr) bool {
	if object := l.argument(call); object != nil {
		return !hasKey(object, "id") && !hasKey(object, "")
	}
	_, args := callParts(call)
	if len(args) == 0 {
		return false
	}
	_, isString := stringValue(l.values.resolve(args[0]))
	return isString
}

// accountForLookalikes merges calls that were found twice, and notices a
// registration that none of them passes: it may travel by a hidden road.
func (l *loads) accountForLookalikes() {
	seen := map[js.INode]bool{}
	l.calls = slices.DeleteFunc(l.calls, func(call *js.CallExpr) bool {
		again := seen[call]
		seen[call], seen[l.argument(call)] = true, true
		return again
	})
	for _, object := range l.lookalikes {
		l.lost = l.lost || !seen[object]
	}
}
