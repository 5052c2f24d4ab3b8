package deploy_test

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"gradestream/internal/config"
	"gradestream/internal/grading"
	"gradestream/internal/jobs"
	"gradestream/internal/monitor"
)

func imageEnvironment(t *testing.T) map[string]string {
	t.Helper()
	env := map[string]string{}
	for _, match := range regexp.MustCompile(`(GRADESTREAM_\w+)=(\S+)`).FindAllStringSubmatch(read(t, "Dockerfile"), -1) {
		env[match[1]] = match[2]
	}
	return env
}

// settings loads what a command would, given these variables on top of the image's.
func settings(t *testing.T, variables map[string]string) *config.Settings {
	t.Helper()
	env := imageEnvironment(t)
	maps.Copy(env, variables)
	maps.DeleteFunc(env, func(name, _ string) bool { return name == "TMPDIR" })
	for name, value := range env {
		t.Setenv(name, value)
	}
	loaded, err := config.Load()
	must(t, err)
	must(t, loaded.Check())
	for name, value := range env {
		t.Setenv(name, value+"1")
		if other, err := config.Load(); err == nil && reflect.DeepEqual(loaded, other) {
			t.Errorf("nothing reads %s", name)
		}
		t.Setenv(name, value)
	}
	return loaded
}

func TestWorkersAreSetUpAsTheCodeExpects(t *testing.T) {
	pod, compose := objects(t, "worker.yaml")[0].Spec.Template.Spec, composeServices(t)["worker"]
	check := func(t *testing.T, s *config.Settings, killedAfter time.Duration) {
		t.Helper()
		if s.Grace+10*time.Second > killedAfter {
			t.Errorf("a worker goes on for %s, and is killed after %s", s.Grace, killedAfter)
		}
		if want := strings.Join(imageLanguages(t), ","); s.Languages != want {
			t.Errorf("languages are %s, want %s", s.Languages, want)
		}
	}
	t.Run("kubernetes", func(t *testing.T) {
		worker := pod.Containers[0]
		s := settings(t, worker.environment("worker"))
		check(t, s, time.Duration(pod.GraceSeconds)*time.Second)
		scrape := objects(t, "prometheus/scraping.yaml")[0].Spec.Endpoints[0]
		for path, got := range map[string]route{monitor.HealthPath: worker.Liveness.Get, monitor.ReadyPath: worker.Readiness.Get, monitor.MetricsPath: scrape} {
			if got.Path != path || fmt.Sprint(":", worker.port(got.Port)) != s.HTTPAddr {
				t.Errorf("%+v does not lead to %s%s", got, s.HTTPAddr, path)
			}
		}
	})
	t.Run("compose", func(t *testing.T) {
		s := settings(t, compose.environment())
		killedAfter, err := time.ParseDuration(compose.StopGrace)
		must(t, err)
		check(t, s, killedAfter)
		if command := strings.Join(compose.Healthcheck.Test, " "); !strings.Contains(command, s.HTTPAddr+monitor.ReadyPath) {
			t.Errorf("the health check is %s", command)
		}
	})
}

func TestInitIsSetUpAsTheCodeExpects(t *testing.T) {
	t.Run("kubernetes", func(t *testing.T) {
		s := settings(t, mainContainer(t, "init.yaml").environment("init"))
		if servers := objects(t, "nats.yaml")[0].Spec.Replicas; s.Replicas != servers {
			t.Errorf("streams get %d copies on %d servers", s.Replicas, servers)
		}
	})
	t.Run("compose", func(t *testing.T) { settings(t, composeServices(t)["init"].environment()) })
}

func TestAddressesLeadToTheBroker(t *testing.T) {
	broker, front := mainContainer(t, "nats.yaml"), objects(t, "nats.yaml")[1]
	options := natsOptions(t, broker.Command, broker.environment("nats"))
	for name, want := range map[string]int{"client": options.Port, "cluster": options.Cluster.Port, "monitor": options.HTTPPort} {
		if got := broker.port(name); got != want {
			t.Errorf("port %s is %d, but NATS listens on %d", name, got, want)
		}
	}
	for _, port := range front.Spec.Ports {
		if port.Port != broker.port(port.TargetPort) {
			t.Errorf("the service maps %d to %s", port.Port, port.TargetPort)
		}
	}
	for _, file := range []string{"init.yaml", "worker.yaml"} {
		got := mainContainer(t, file).environment("pod")["GRADESTREAM_NATS_URL"]
		if want := fmt.Sprintf("nats://%s:%d", front.Metadata.Name, options.Port); got != want {
			t.Errorf("%s connects to %s, want %s", file, got, want)
		}
	}
	for _, trigger := range objects(t, "keda/scaling.yaml")[0].Spec.Triggers {
		if want := fmt.Sprintf("%s.gradestream.svc:%d", front.Metadata.Name, options.HTTPPort); trigger.Metadata.Endpoint != want {
			t.Errorf("KEDA asks %s, want %s", trigger.Metadata.Endpoint, want)
		}
	}
	for file, want := range map[string][]int{
		"network.yaml":            {options.Port, 53, 53, options.Port, options.Cluster.Port},
		"keda/network.yaml":       {options.HTTPPort},
		"prometheus/network.yaml": {mainContainer(t, "worker.yaml").port("http")},
	} {
		var open []int
		for _, policy := range objects(t, file) {
			for _, rule := range slices.Concat(policy.Spec.Ingress, policy.Spec.Egress) {
				for _, port := range rule.Ports {
					open = append(open, port.Port)
				}
			}
		}
		if !slices.Equal(open, want) {
			t.Errorf("%s opens %v, want %v", file, open, want)
		}
	}
}

func TestComposePublishesOnLoopbackOnly(t *testing.T) {
	for name, service := range composeServices(t) {
		for _, port := range service.Ports {
			if !strings.HasPrefix(port, "127.0.0.1:") {
				t.Errorf("%s publishes %s", name, port)
			}
		}
	}
}

func TestTheBrokerIsTheTestedVersion(t *testing.T) {
	for _, image := range []string{mainContainer(t, "nats.yaml").Image, composeServices(t)["nats"].Image} {
		if want := "nats:" + server.VERSION + "-alpine"; image != want {
			t.Errorf("the image is %s, want %s", image, want)
		}
	}
}

func TestKEDAWatchesEveryLane(t *testing.T) {
	var got, want []string
	for _, trigger := range objects(t, "keda/scaling.yaml")[0].Spec.Triggers {
		got = append(got, trigger.Metadata.Stream+" "+trigger.Metadata.Consumer)
	}
	for _, lane := range jobs.Lanes(jobs.Classes(), append(imageLanguages(t), grading.NativeLane)) {
		want = append(want, lane.Class.Stream()+" "+lane.Name)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("triggers:\n%q\nlanes:\n%q", got, want)
	}
}
