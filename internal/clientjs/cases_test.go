package clientjs

import "strings"

const (
	works      Kind = -1 - iota // the page loads
	unknowable                  // the page dies, but reading cannot be sure of it
)

// A script is judged as the package "p", beside the package "peer". « and »
// mark the place to blame, and ~ stands for a backtick.
type script struct {
	kind   Kind
	name   string
	marked string
}

func (s script) source() string {
	return strings.NewReplacer("«", "", "»", "", "~", "`").Replace(s.marked)
}

func (s script) faults() []Fault {
	if s.kind < 0 {
		return nil
	}
	fault := Fault{Kind: s.kind, Name: s.name}
	if before, rest, ok := strings.Cut(s.marked, "«"); ok {
		fault.Offset, fault.Length = len(before), strings.Index(rest, "»")
	}
	return []Fault{fault}
}

const good = `window.__ModuleLoader__.load({id: "p", factory: () => ({})});`

func factory(body string) string {
	return `window.__ModuleLoader__.load({id: "p", factory: (require) => {` + body + "\n}})"
}

const (
	lazyCJS = `var cjs = (body, memo) => function () { return memo || (0, body[Object.keys(body)[0]])((memo = {exports: {}}).exports, memo), memo.exports };`
	lazyESM = `var esm = (body, memo) => () => (body && (memo = body(body = 0)), memo);`
	shim    = `var need = (other => typeof require < "u" ? require : other)(() => {});`
	table   = `var seen = {}; function get(key) { if (seen[key]) return seen[key].exports; var m = seen[key] = {exports: {}}; all[key](m, m.exports, get); return m.exports };`
)

var scripts = []script{
	{Syntax, "", `const a = «;»`},
	{Syntax, "", "// 中文😀\r\nconst 名 = '😀' «oops»"},
	{Syntax, "", "\ufefflet a«:» number = 1"},
	{Syntax, "", factory(`return «<»div/>`)},
	{Syntax, "", `var a = "` + strings.Repeat("x", 5000) + `" «b»`},
	{works, "", "\ufeff" + good},
	{works, "", "#!/usr/bin/env node\n" + good},
	{works, "", "// \xd6\xd0\xce\nvar gbk = '\xce', r = /\xc4/;" + good},
	{works, "", "<!-- old\n" + good},

	{ModuleSyntax, "", "// import this\n«import» React from 'react'\n" + good},
	{ModuleSyntax, "", good + `var r = /'export/, o = {export: 1}; «export» default o`},
	{ModuleSyntax, "", good + `«export» {}`},
	{ModuleSyntax, "", factory(`a.import(/"/, «import».meta.url)`)},
	{ModuleSyntax, "", factory(`«import» x from "react"`)},
	{ModuleSyntax, "", factory(`«export» const a = 1`)},
	{ModuleSyntax, "", `async function f() { await g("x") }; «await» f();` + good},
	{ModuleSyntax, "", `for «await» (const a of []);` + good},
	{works, "", factory(`return {import: 1, export: "export {}", async apply() { await import("x") }}`)},
	{works, "", good + `await (1)`},

	{NeverRegisters, "", ``},
	{NeverRegisters, "", `// window.__ModuleLoader__.load({id: "p"})`},
	{NeverRegisters, "", `"use strict"; module.exports = {apply() {}}`},
	{NeverRegisters, "", `var P = (() => { const on = {}; return {apply(k) { on[k](1) }} })()`},
	{NeverRegisters, "", `(function (root, name, make) { typeof module == "object" ? module.exports = make() : root[name] = make() })(this, "P", () => Function("return this")())`},
	{NeverRegisters, "", `window.__ModuleLoader__.load("p", () => ({}))`},
	{NeverRegisters, "", `window.__ModuleLoader__.load({name: "p", factory() {}})`},
	{works, "", `window["__Module" + "Loader__"].load({id: "p", factory() {}})`},
	{works, "", `var w = window, k = ["__Module" + "Loader__", "load"], o = {}; o.id = "p"; o.factory = () => 1; w[k[0]][k[1]](o)`},
	{works, "", `window["\x5f_ModuleLoader__"].load({id: "p", factory() {}})`},
	{works, "", `eval(decodeURIComponent("%5F_ModuleLoader__.load({id: 'p', factory() {}})"))`},
	{works, "", `const {__ModuleLoader__: {load}} = window; load({id: "p", factory() {}})`},
	{works, "", `window.__ModuleLoader__.load({...JSON.parse('{"id": "p"}'), factory() {}})`},

	{WrongID, "old", `window.__ModuleLoader__.load({id: «"old"», factory() { return "p" }})`},
	{WrongID, "@s/p", `const id = «~@s/p~»; globalThis.__ModuleLoader__.load({id, factory() {}})`},
	{WrongID, "old", `!function (w, n) { w["__ModuleLoader__"].load({"id": n, "factory": () => 1}) }(self, «'old'»)`},
	{WrongID, "old", `const l = typeof window == "object" ? window.__ModuleLoader__ : null; if (!l || typeof l.load != "function") throw "no __ModuleLoader__"; l.load({id: «"old"», factory() {}})`},
	{WrongID, "old", `(l => l?.load({id: «"old"», factory() {}}))(__ModuleLoader__)`},
	{WrongID, "old", `const entry = {id: «"old"», factory() {}}; (window.__ModuleLoader__ || self.__ModuleLoader__).load(entry)`},
	{WrongID, "a", `__ModuleLoader__.load({id: «"a"», factory() {}}); __ModuleLoader__.load({id: "b", factory() {}})`},
	{WrongID, "old", `__ModuleLoader__.load({id: "p", id: «"old"», factory() {}})`},
	{WrongID, "old", `__ModuleLoader__.load({id: «"old"», factory() { __ModuleLoader__.load({id: "p", factory() {}}) }})`},
	{works, "", `__ModuleLoader__.load({id: "p/client", factory() {}})`},
	{works, "", `__ModuleLoader__.load({id: "\u0070", factory() {}})`},
	{works, "", `__ModuleLoader__.load({id: "old", factory() { require("x") }});` + good},
	{works, "", `let id = "old"; id = "p"; __ModuleLoader__.load({id, factory() {}})`},
	{works, "", `let id = "old"; [id] = ["p"]; __ModuleLoader__.load({id, factory() {}})`},
	{works, "", `let id = ""; id += "p"; __ModuleLoader__.load({id, factory() {}})`},
	{works, "", `const id = "old"; { const id = "p"; __ModuleLoader__.load({id, factory() {}}) }`},
	{works, "", `var id = "old"; for (var id of ["p"]) __ModuleLoader__.load({id, factory() {}})`},
	{works, "", `const entry = {id: "old", factory() {}}; entry.id = "p"; __ModuleLoader__.load(entry)`},
	{works, "", `__ModuleLoader__.load({id: "old", factory() {}, ...{id: "p"}})`},
	{works, "", `function add(id) { __ModuleLoader__.load({id, factory() {}}) }; add("old"); ["p"].forEach(add)`},
	{works, "", `(function add(id) { __ModuleLoader__.load({id, factory() {}}); if (id != "p") add("p") })("old")`},
	{works, "", `__ModuleLoader__.load({id: "old", factory() {}}); [__ModuleLoader__].map(l => l.load({id: "p", factory() {}}))`},
	{works, "", `((id = "p") => __ModuleLoader__.load({id, factory() {}}))(undefined)`},
	{unknowable, "", `__ModuleLoader__.load({id: "P".trim(), factory() {}})`},

	{NodeGlobal, "require", `const React = «require»("react");` + good},
	{NodeGlobal, "module", `(function () { typeof module; «module».exports = {};` + good + `})()`},
	{NodeGlobal, "exports", factory(`// exports` + "\n" + `Object.defineProperty(«exports», "__esModule", {value: true})`)},
	{NodeGlobal, "exports", factory(`var module = {}; module.exports = {}; «exports».apply = () => {}`)},
	{NodeGlobal, "process", factory(`if («process».env.NODE_ENV === "production") {}`)},
	{NodeGlobal, "process", factory(`typeof «process».env`)},
	{NodeGlobal, "__dirname", factory(`const dir = «__dirname»`)},
	{NodeGlobal, "require", `__ModuleLoader__.load({id: "p", factory() { «require»("react") }})`},
	{NodeGlobal, "process", factory(lazyCJS + `var lib = cjs({"lib.js"() { «process».env }}); lib()`)},
	{works, "", good + `module.exports = {}`},
	{works, "", `[1].forEach(() => {` + good + `}); module.exports = {}`},
	{works, "", `var module = {};` + factory(`module.exports = {}`)},
	{works, "", factory(`exports = {}; exports.a = 1`)},
	{works, "", factory(`typeof (process); typeof module != "undefined" && module.exports; window.a ? Buffer : 0`)},
	{works, "", factory(`try { process.env } catch {}`)},
	{works, "", factory(`if (typeof process == "undefined") return {}; process.env`)},
	{works, "", factory(`for (;;) { if (window) break; process.env }; out: { break out; module }`)},
	{works, "", factory(`window.a?.b.c(process.env); let x = 1; x ||= global; const {y = Buffer} = {y: 1}; ({x = module} = {x})`)},
	{works, "", factory(`class A { a = process.env; b() { module } }; return {process: 1, apply() { process.env }}`)},
	{works, "", factory(`(async () => process.env)().catch(() => {}); (function* () { module })()`)},
	{works, "", factory(`process(); function process() {}`)},
	{works, "", factory(`with ({process: {}}) process.env`)},
	{works, "", factory(`eval("var process = {}"); process.env`)},
	{works, "", `globalThis.process ??= {env: {}};` + factory(`process.env`)},
	{works, "", `(w => { w.exports = {} })(window);` + factory(`exports.a = 1`)},
	{works, "", `Object.assign(window, {global: window});` + factory(`global.a`)},
	{works, "", `Object.defineProperty(self, "Buffer", {value: {}});` + factory(`Buffer.from`)},

	{UnknownRequire, "fs", factory(`const fs = require(«"fs"»), again = require("fs")`)},
	{UnknownRequire, "gone/client", `__ModuleLoader__.load({id: "p", factory: function (e) { var t = Object(e(«~gone/client~»)) }})`},
	{UnknownRequire, "react/client", factory(`require(«"react/client"»)`)},
	{UnknownRequire, "x", `function make(r) { const name = «"x"», alias = r; alias(name) }; if (window.__ModuleLoader__) window.__ModuleLoader__.load({id: "p", factory: make})`},
	{UnknownRequire, "x", factory(`(function (r) { r(«"x"») }).call(this, require)`)},
	{UnknownRequire, "x", factory(`function use(name) { return require(name) }; use("react"); use(«"x"»)`)},
	{UnknownRequire, "x", factory(`if (!window) throw 1; require(«"x"»)`)},
	{UnknownRequire, "x", factory(shim + `need(«"x"»)`)},
	{UnknownRequire, "x", factory(lazyCJS + `var lib = cjs({"lib.js"() { require(«"x"») }}); lib()`)},
	{UnknownRequire, "x", factory(lazyESM + `var init = esm(() => { require(«"x"») }); init()`)},
	{UnknownRequire, "x", factory(table + `var all = {1(m, e, r) { r(2) }, 2: m => { m.exports = require(«"x"») }, 3() { require("y") }}; get(1)`)},
	{works, "", factory(`require("react"); require("react-dom/client"); require("peer"); require("peer/client")`)},
	{works, "", factory(`/* require("x") */ 'require("x")'; ({require() {}}).require("x")`)},
	{works, "", factory(`try { require("x") } catch { require("react") }`)},
	{works, "", factory(`function attempt(name) { try { return require(name) } catch {} }; attempt("x")`)},
	{works, "", factory(`(require => require("x"))(String); { const require = String; require("x") }`)},
	{works, "", factory(`require = String; require("x")`)},
	{works, "", factory(`require("x"); function require() {}`)},
	{works, "", factory(`const later = () => require("x"); window.never && later(); return {later}`)},
	{works, "", factory(`function loop(n) { n && loop(n - 1) }; loop(3)`)},
	{works, "", factory(lazyCJS + `var lib = cjs({"lib.js"() { require("x") }})`)},
	{works, "", factory(lazyCJS + `var lib = cjs({"lib.js"() { require("x") }}); try { lib() } catch {}; lib()`)},
	{works, "", factory(`var safe = (body, memo) => () => { try { memo || body() } catch {} }; safe(() => require("x"))()`)},
	{works, "", `__ModuleLoader__.load({id: "own", factory() {}});` + factory(`require("own/client")`)},
	{works, "", `if (window.never) { ` + factory(`require("x")`) + ` } else ` + good},
	{works, "", factory(`__ModuleLoader__.load({id: "own", factory() {}}); require("own")`)},
	{unknowable, "", factory(`if (window) require("x")`)},
}
