package intake

import "slices"

// members lists what a folder holds, past the folders that only wrap it.
func (it *item) members() []*item {
	inside := it.children()
	for depth := 0; depth < maxClassDepth && len(inside) == 1 && inside[0].isFolder; depth++ {
		inside = inside[0].children()
	}
	return inside
}

func mayBeGroup(it *item) bool {
	return it.isFolder && !hasCourseName(it) && !it.isClone() && !it.isPart()
}

// groupFolders picks the folders that each hold a part of the class, as groupA/ana and groupB/cy do.
// Students who all have several exercises give them the same names, and groups share few.
func groupFolders(items []*item, candidates int) map[*item]bool {
	groups, holders, members := map[*item]bool{}, map[string]int{}, 0
	for _, it := range items {
		if !mayBeGroup(it) {
			continue
		}
		inside := it.members()
		packed := slices.DeleteFunc(slices.Clone(inside), func(one *item) bool { return !one.isFolder && !one.holds(layout().Archives) })
		isAllPacked := !slices.ContainsFunc(inside, func(one *item) bool { return one.holdsWork() && !slices.Contains(packed, one) })
		if isAllPacked && arePeople(packed, false) {
			groups[it] = true
			for _, one := range packed {
				holders[one.name]++
				members++
			}
		}
	}
	hasOwnNames := 3*len(holders) > 2*members
	if len(groups) < 2 || 2*len(groups) <= candidates || !hasOwnNames {
		return nil
	}
	return groups
}

// mayHoldSeveral reports whether what is taken for one student's folder has as many programs as a class.
func mayHoldSeveral(it *item) bool {
	if !mayBeGroup(it) || len(it.files) < 2 {
		return false
	}
	const few = 3
	inside, programs := it.members(), 0
	for _, one := range inside {
		if !one.isFolder && len(inside) >= few && slices.ContainsFunc(one.sources(), File.startsProgram) {
			programs++
		}
	}
	return programs >= few || arePeople(inside, false)
}
