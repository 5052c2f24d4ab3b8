package polygon

import (
	"fmt"
	"slices"

	"gradestream/internal/grading"
	"gradestream/internal/intake"
	"gradestream/internal/problem"
)

// graderLanguages are those in which a grader finds a solution's code whatever its file is called.
var graderLanguages = []string{"c", "cpp", "java"}

// resourcesFor lists the resources that name an asset, and so are compiled with that program.
func (r *reader) resourcesFor(asset string) (resources []*element, err error) {
	for _, resource := range r.root.all("files", "resources", "file") {
		if !slices.ContainsFunc(resource.all("assets", "asset"), func(e *element) bool { return e.attribute("name") == asset }) {
			continue
		}
		if err := resource.only("path type for-types main", "stages assets"); err != nil {
			return nil, err
		}
		for _, stage := range resource.all("stages", "stage") {
			if name := stage.attribute("name"); name != "compile" {
				return nil, stage.errorf("a resource can join the %s at the stage compile, and %.40q is not supported", asset, name)
			}
		}
		resources = append(resources, resource)
	}
	return resources, nil
}

// readGraders reads the resources that join every solution. A language whose grader we cannot join is not allowed.
func (r *reader) readGraders(loaded *problem.Problem) error {
	resources, err := r.resourcesFor("solution")
	if err != nil {
		return err
	}
	var barred []string
	for _, resource := range resources {
		languages := languagesOf(resource.attribute("for-types"))
		if len(languages) == 0 || slices.Contains(languages, "") {
			return resource.errorf("a resource for solutions must name their language in for-types, such as cpp.*")
		}
		slices.Sort(languages)
		for _, name := range slices.Compact(languages) {
			if slices.Contains(graderLanguages, name) {
				if err := r.include(loaded, name, resource); err != nil {
					return err
				}
			} else if slices.Contains(r.Languages.Names(), name) && !slices.Contains(barred, name) {
				barred = append(barred, name)
				r.Warn(fmt.Sprintf("%s: a grader can join only C, C++ and Java, so programs in %s are not graded", resource.place(), name))
			}
		}
	}
	if barred != nil {
		loaded.Languages = slices.DeleteFunc(r.Languages.Names(), func(name string) bool { return slices.Contains(barred, name) })
	}
	return nil
}

func (r *reader) include(loaded *problem.Problem, language string, resource *element) error {
	file, err := r.fileOf(resource)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(loaded.Included[language], func(other grading.SourceFile) bool { return other.Path == file.Path }) {
		return resource.errorf("another resource for %s is named %s too", language, file.Path)
	}
	kept, err := r.KeepFiles([]intake.File{file})
	if loaded.Included == nil {
		loaded.Included = map[string][]grading.SourceFile{}
	}
	loaded.Included[language] = append(loaded.Included[language], kept...)
	return err
}
