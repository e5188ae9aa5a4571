package clientjs

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// Past either limit a trace ends with what it has.
const (
	maxSteps = 2_000_000
	maxDepth = 5_000
)

// tracer goes through code in the order in which it runs, and notes the Node
// globals and the require calls that are sure to be evaluated. It also goes
// through code that only may run, with sure unset, to learn what that may have
// done first.
type tracer struct {
	source  source
	values  *values
	missing []string
	require *js.Var // the factory's parameter

	// faults holds every require call as an UnknownRequire, for Faults to sift.
	faults []Fault
	// reached gives, for each call, how many faults came before it.
	reached map[*js.CallExpr]int

	active       map[*js.BlockStmt]bool // functions being run
	loaded       map[js.IExpr]bool      // bundled modules, which run only once
	steps, depth int
}

// run goes through a function that is surely called, or through the script.
func (t tracer) run(f function) *tracer {
	t.reached, t.active, t.loaded = map[*js.CallExpr]int{}, map[*js.BlockStmt]bool{}, map[js.IExpr]bool{}
	if t.values.isFixed(f.param(0)) {
		t.require = f.param(0)
	}
	t.enter(f, nil, true)
	return &t
}

func (t *tracer) note(kind Kind, name string, at func() span) {
	if !slices.ContainsFunc(t.faults, func(f Fault) bool { return f.Kind == kind && f.Name == name }) {
		t.faults = append(t.faults, t.source.fault(kind, name, at()))
	}
}

// descend says whether the limits allow one more level. The caller undoes depth.
func (t *tracer) descend() bool {
	t.steps++
	t.depth++
	if t.depth > maxDepth {
		t.steps = maxSteps
	}
	return t.steps < maxSteps
}

func (t *tracer) enter(f function, args []js.IExpr, sure bool) {
	if t.active[f.body] {
		return
	}
	t.active[f.body] = true
	defer delete(t.active, f.body)
	for i, arg := range args {
		if param := f.param(i); param != nil {
			defer func(old js.IExpr) { t.values.written[param] = old }(t.values.written[param])
			t.values.written[param] = t.values.resolve(arg)
		}
	}
	t.stmts(f.body.List, sure && !f.deferred)
}

// stmts and stmt say whether the code may jump away. A throw does not count: it
// is as fatal as what would have followed.
func (t *tracer) stmts(list []js.IStmt, sure bool) (jumps bool) {
	for _, stmt := range list {
		jumps = t.stmt(stmt, sure && !jumps) || jumps
	}
	return jumps
}

func (t *tracer) stmt(stmt js.IStmt, sure bool) (jumps bool) {
	defer func() { t.depth-- }()
	if !t.descend() {
		return true
	}
	switch s := stmt.(type) {
	case *js.ExprStmt:
		t.expr(s.Value, sure)
	case *js.VarDecl:
		t.expr(s, sure)
	case *js.ClassDecl:
		t.expr(s, sure)
	case *js.ThrowStmt:
		t.expr(s.Value, sure)
	case *js.ReturnStmt:
		t.expr(s.Value, sure)
		return true
	case *js.BlockStmt:
		return s != nil && t.stmts(s.List, sure)
	case *js.IfStmt:
		t.expr(s.Cond, sure)
		return t.stmts([]js.IStmt{s.Body, s.Else}, false)
	case *js.TryStmt:
		return t.stmts([]js.IStmt{s.Body, s.Catch, s.Finally}, false)
	case *js.LabelledStmt:
		return t.stmt(s.Value, false)
	case *js.DoWhileStmt:
		return t.headed(s.Cond, s.Body, false)
	case *js.WhileStmt:
		return t.headed(s.Cond, s.Body, sure)
	case *js.WithStmt:
		return t.headed(s.Cond, s.Body, sure)
	case *js.ForStmt:
		t.expr(s.Init, sure)
		return t.headed(s.Cond, s.Body, sure)
	case *js.ForInStmt:
		return t.headed(s.Value, s.Body, sure)
	case *js.ForOfStmt:
		return t.headed(s.Value, s.Body, sure)
	case *js.SwitchStmt:
		t.expr(s.Init, sure)
		for _, clause := range s.List {
			jumps = t.stmts(clause.List, false) || jumps
		}
	}
	// A break or continue needs no case: it stays within a body that is not sure anyway.
	return jumps
}

// headed goes through a head, and a body that may not run.
func (t *tracer) headed(head js.IExpr, body js.IStmt, sure bool) (jumps bool) {
	t.expr(head, sure)
	return t.stmt(body, false)
}

func (t *tracer) expr(expr js.IExpr, sure bool) {
	t.exprNear(expr, nil, sure)
}

// exprNear also takes a token beside the expression. The uses of a variable
// share a node, so only a neighbour tells them apart.
func (t *tracer) exprNear(expr js.IExpr, neighbour []byte, sure bool) {
	defer func() { t.depth-- }()
	if !t.descend() {
		return
	}
	switch e := expr.(type) {
	case *js.Var:
		if name := globalName(e); sure && slices.Contains(t.missing, name) {
			t.note(NodeGlobal, name, func() span {
				if neighbour == nil {
					return t.source.spanOf(e.Data)
				}
				return t.source.nearest(name, neighbour)
			})
		}
	case *js.VarDecl:
		for _, element := range e.List {
			t.expr(element.Default, sure)
		}
	case *js.ClassDecl:
		t.expr(e.Extends, sure)
	case *js.GroupExpr:
		t.exprNear(e.X, neighbour, sure)
	case *js.CommaExpr:
		for _, part := range e.List {
			t.expr(part, sure)
		}
	case *js.ArrayExpr:
		for _, element := range e.List {
			t.expr(element.Value, sure)
		}
	case *js.ObjectExpr:
		for _, property := range e.List {
			t.expr(property.Value, sure)
		}
	case *js.TemplateExpr:
		for _, part := range e.List {
			t.exprNear(part.Expr, part.Value, sure)
		}
	case *js.UnaryExpr:
		if e.Op != js.TypeofToken && e.Op != js.DeleteToken || variable(unwrap(e.X)) == nil {
			t.expr(e.X, sure)
		}
	case *js.BinaryExpr:
		// The left of an assignment may be a pattern, whose defaults are not sure.
		target, _ := member(e.X)
		t.expr(e.X, sure && (e.Op != js.EqToken || target != nil))
		t.expr(e.Y, sure && !isLogical(e.Op) && !isUpdate(e.Op))
	case *js.CondExpr:
		t.expr(e.Cond, sure)
		t.expr(e.X, false)
		t.expr(e.Y, false)
	case *js.DotExpr:
		t.exprNear(e.X, literalData(e.Y), sure)
	case *js.IndexExpr:
		t.exprNear(e.X, literalData(e.Y), sure)
		t.expr(e.Y, sure && !isOptional(e))
	case *js.NewExpr:
		t.expr(e.X, sure)
		if e.Args != nil {
			t.arguments(e.Args.List, nil, sure)
		}
	case *js.CallExpr:
		t.call(e, sure)
	}
}

// isOptional says whether a ?. may cut a chain short.
func isOptional(expr js.IExpr) (optional bool) {
	for expr != nil && !optional {
		expr, optional = chainLink(expr)
	}
	return optional
}

func (t *tracer) arguments(args []js.Arg, neighbour []byte, sure bool) {
	for _, arg := range args {
		t.exprNear(arg.Value, neighbour, sure)
		neighbour = literalData(arg.Value)
	}
}

func (t *tracer) call(call *js.CallExpr, sure bool) {
	var firstArg, method []byte
	if len(call.Args.List) > 0 {
		firstArg = literalData(call.Args.List[0].Value)
	}
	if dot, ok := call.X.(*js.DotExpr); ok {
		method = literalData(dot.Y)
	}
	t.exprNear(call.X, firstArg, sure)
	sure = sure && !isOptional(call)
	t.arguments(call.Args.List, method, sure)
	if _, ok := t.reached[call]; !ok {
		t.reached[call] = len(t.faults)
	}

	callee, args := callParts(call)
	callee = t.values.resolve(callee)
	if original := shimmed(callee); original != nil && variable(original) == t.require {
		callee = t.require
	}
	if globalName(callee) == "eval" {
		t.steps = maxSteps // it may declare or change anything
	} else if t.require != nil && variable(callee) == t.require {
		t.required(args, sure)
	} else if body := t.values.lazyModule(callee); body != nil {
		t.module(body, nil, sure)
	} else if body := t.values.tableModule(callee, args); body != nil {
		t.module(body, []js.IExpr{nil, nil, callee}, sure)
	} else if f, ok := asFunction(callee); ok {
		t.enter(f, args, sure)
	}
}

func (t *tracer) required(args []js.IExpr, sure bool) {
	if !sure || len(args) == 0 {
		return
	}
	literal := t.values.resolve(args[0])
	if specifier, ok := stringValue(literal); ok {
		t.note(UnknownRequire, specifier, func() span { return t.source.spanOf(literalData(literal)) })
	}
}

// module runs a bundled module. If its first run may have failed in a try, later calls are harmless.
func (t *tracer) module(body js.IExpr, args []js.IExpr, sure bool) {
	if f, ok := asFunction(unwrap(body)); ok && !t.loaded[body] {
		t.loaded[body] = true
		t.enter(f, args, sure)
	}
}
