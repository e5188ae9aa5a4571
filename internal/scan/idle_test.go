package scan

import "testing"

func TestOtherNames(t *testing.T) {
	const evo = "@tiz36/evo"
	h := newHandmade(t)
	h.mount("evo", "evo", "genetics", "")
	h.expect(checkOtherNames(h.subject()))

	h.mount(evo, evo, "evo", "")
	h.expect(checkOtherNames(h.subject()), "info PLUGIN_FORMER_NAME_TAKEN evo")

	h.mount("evo", evo, "evo", "")
	h.dependencies["evo-memory"] = "1.0.0"
	h.expect(checkOtherNames(h.subject())) // a duplicate and a missing package, which other checks report

	h.depend("evo-memory", evo, bundleField)
	h.expect(checkOtherNames(h.subject()), "warning PLUGIN_SPARE_ALIAS @tiz36/evo")
}

func TestInactiveDependencies(t *testing.T) {
	const plugin = `,"peerDependencies":{"@deepseek-ai/cordis":"*"}`
	h := newHandmade(t)
	h.depend("idle", "idle", plugin)
	h.depend("dsh-plugin-helpers", "dsh-plugin-helpers", "")
	h.depend("unlisted", "unlisted", bundleField)
	h.depend("switched-off", "switched-off", plugin)
	h.depend("service", "service", plugin)
	h.mount("notes", "notes", "notes", `,"peerDependencies":{"service":"*"}`)
	h.dependencies["absent"] = "1.0.0"
	h.Write("profiles/web/cordis.patch.yml", "- insert: [{id: off, name: switched-off/host, disabled: true}]\n")
	h.expect(checkInactiveDependencies(h.subject()), "info INACTIVE_PLUGIN_DEPENDENCY idle")
}
