package intake

import "strings"

// classroomLogins gives the login of each Git clone, where they are named ASSIGNMENT-LOGIN as GitHub Classroom names them.
func classroomLogins(items []*item) map[*item]string {
	var clones []*item
	for _, one := range items {
		if one.isClone() {
			clones = append(clones, one)
		}
	}
	assignment := sharedPrefix(namesOf(clones), "-")
	if assignment == "" || len(clones) < 2 {
		return nil
	}
	logins := map[*item]string{}
	for _, clone := range clones {
		logins[clone] = cleanName(strings.TrimPrefix(clone.name, assignment))
	}
	return logins
}
