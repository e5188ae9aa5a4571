package storage

import (
	"maps"
	"slices"

	"dsh-doctor/internal/finding"
)

// reconcileWorkspaces makes the list of workspaces agree with their records, which checkWorkspace
// has already seen, and returns what the Harness would have refused.
func reconcileWorkspaces(document, table object, damage *Damage) (reason finding.Text) {
	global, _ := document["global"].(object)
	initialized, sound := global["initialized"].(bool)
	listed, whole := texts(global["workspaceIds"])
	archived, archiveWhole := texts(global["archivedSessionIds"])
	_, hasArchive := global["archivedSessionIds"]
	pending, namesOne := field(global, "pendingMutation", "workspaceId").(string)
	operation := field(global, "pendingMutation", "operation")
	_, hasPending := global["pendingMutation"]
	pendingSound := namesOne && (operation == "create" || operation == "delete") && !slices.Contains(listed, pending)
	if document["global"] != nil && (!sound || !whole || hasArchive && !archiveWhole || hasPending && !pendingSound) {
		reason = finding.Say("its list of workspaces is malformed")
	}
	if pendingSound {
		delete(table, pending) // as the Harness does when it finds a change unfinished
	}

	inconsistent := func() { reason = finding.Say("its list of workspaces and their records disagree") }
	order, ordered := []string{}, map[string]bool{}
	ownerOfPath, taken := map[any]object{}, map[string]bool{}
	for i, id := range slices.Concat(listed, slices.Sorted(maps.Keys(table))) {
		record, _ := table[id].(object)
		if record == nil || ordered[id] {
			if i < len(listed) {
				inconsistent()
			}
			continue
		}
		if i >= len(listed) && initialized {
			inconsistent()
		}
		sessions := slices.DeleteFunc(record["sessionIds"].([]string), func(session string) bool {
			repeated := taken[session]
			if taken[session] = true; repeated {
				inconsistent()
			}
			return repeated
		})
		if owner := ownerOfPath[record["path"]]; owner != nil {
			inconsistent()
			owner["sessionIds"] = append(owner["sessionIds"].([]string), sessions...)
			delete(table, id)
			damage.Dropped++
			continue
		}
		record["sessionIds"], ownerOfPath[record["path"]] = sessions, record
		order, ordered[id] = append(order, id), true
	}

	rebuilt := object{}
	maps.Copy(rebuilt, global) // newer releases keep more here
	delete(rebuilt, "pendingMutation")
	// Uninitialized, the Harness keeps these records and adds any folder that only session logs still know.
	rebuilt["initialized"] = initialized && damage.Dropped == 0 && len(order) >= len(listed)
	rebuilt["workspaceIds"], rebuilt["archivedSessionIds"], document["global"] = order, archived, rebuilt
	return reason
}
