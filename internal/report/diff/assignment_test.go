package diff

import (
	"reflect"
	"testing"

	"gradestream/internal/grading"
)

// setToSomething gives a field some value that is not zero.
func setToSomething(field reflect.Value) {
	switch kind := field.Kind(); {
	case kind == reflect.Bool:
		field.SetBool(true)
	case kind == reflect.String:
		field.SetString("x")
	case field.CanInt():
		field.SetInt(1)
	case kind == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
	case kind == reflect.Map:
		field.Set(reflect.ValueOf(map[string][]string{"c": {"-Wall"}}))
	default:
		file := grading.SourceFile{Path: "driver.c"}
		file.Content.Hash = "1"
		field.Set(reflect.ValueOf([]grading.SourceFile{file}))
	}
}

func TestEverySettingOfAnAssignmentIsACause(t *testing.T) {
	newProblem := func() *grading.Problem {
		return &grading.Problem{Datasets: []grading.Dataset{{Name: "1", Cases: 1, Test: &grading.Test{}}}}
	}
	for _, settingsOf := range []func(*grading.Problem) reflect.Value{
		func(p *grading.Problem) reflect.Value { return reflect.ValueOf(&p.Assignment).Elem() },
		func(p *grading.Problem) reflect.Value { return reflect.ValueOf(&p.Datasets[0].Test.TestRules).Elem() },
	} {
		for i := range settingsOf(newProblem()).NumField() {
			changed := newProblem()
			name := settingsOf(changed).Type().Field(i).Name
			setToSomething(settingsOf(changed).Field(i))
			// Only the batch that makes answers keeps output.
			if causes := problemCauses(newProblem(), changed); len(causes) != 1 && name != "KeepOutput" {
				t.Errorf("a change of %s gives the causes %q", name, causes)
			}
		}
	}
}
