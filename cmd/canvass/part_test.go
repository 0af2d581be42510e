package main

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"canvass/cache/s3"
	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/report"
)

var someBugs = map[int]string{0: "eval(x)", 3: "eval(x)  # decoy", 5: "eval(x)", 10: "eval(x)"}

func TestPartsMergeIntoOneMachinesReport(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(12, someBugs))
	agent := w.Connect(ct.Messages, ct.Reviewer)
	alone := w.Cold().Scan(0)
	agent.Take()
	var dealt []string
	for i := 1; i <= 3; i++ {
		machine, part := w.Cold(), fmt.Sprintf("%d/3", i)
		r := machine.Scan(0, "--part", part)
		tasks := agent.Take()
		if r.Whole || r.Coverage.Reviewed != 12 || len(tasks.Of("reduce")) > 0 || !strings.Contains(r.Notices[0], "partial") {
			t.Errorf("part %s: %+v", part, r)
		}
		dealt = append(dealt, tasks.Of("map").Paths()...)
		machine.Run("scan", "--part", part, "--format", "sarif").Want(0, fmt.Sprintf("part=%dof3", i))
		wantNoCalls(t, agent) // what is cached does not change the deal
		if i == 1 {
			continue // this machine's cache is lost
		}
		if err := os.CopyFS(filepath.Join(w.State, "cache", "v1"), os.DirFS(filepath.Join(machine.State, "cache", "v1"))); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, "shards dealt", len(slices.Compact(slices.Sorted(slices.Values(dealt)))), 12)
	equal(t, "findings", timeless(w.Scan(0).Findings), timeless(alone.Findings))
	equal(t, "shards left to the last scan", agent.Take().Of("map").Paths(), dealt[:4])

	w.Run("scan", "--part", "0/3").Want(2, "from 1")
	w.Run("scan", "--part", "1/3", "--goal", "anything").Want(2, "canvass plan")
}

func TestAPartSaysEverywhereThatItIsPartial(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(4, map[int]string{0: "eval(x)", 1: "eval(x)", 2: "eval(x)", 3: "eval(x)"}))
	w.Connect(ct.Messages, ct.Reviewer)
	whole := w.Scan(0).Run.ID
	r := w.Scan(0, "--part", "1/2")
	commands := []string{"runs list", "runs list --json", "runs show last", "explain " + r.Findings[0].Path, "scan --part 1/2 --dry-run"}
	for _, format := range []string{"text", "json", "sarif", "markdown", "html", "github", "gitlab"} {
		commands = append(commands, "runs report last --format "+format)
	}
	for _, command := range commands {
		if out := w.Run(strings.Fields(command)...).Want(0).Stdout; !regexp.MustCompile(`partial: .*part 1/2`).MatchString(out) {
			t.Errorf("%s does not say so:\n%.2000s", command, out)
		}
	}
	var dry report.DryRun
	w.Run("scan", "--part", "1/2", "--dry-run", "--format", "json").Want(0, "partial").JSON(&dry)
	equal(t, "the dry run's part", dry.Scope.Part, "1/2")

	w.Env = append(w.Env, "PATH="+filepath.Dir(lookPath(t, "git")))
	w.Run("fix", "--dry-run").Want(2, "partial", "--run "+r.Run.ID)
	w.Run("fix", "--dry-run", "--run", r.Run.ID).Want(0, "partial", "2 findings")
	w.Run("fix", "--dry-run", r.Findings[0].ID).Want(0, "1 finding")
	w.Run("fix", "--dry-run", "--run", whole).Want(0, "4 findings")
}

func TestUnreachableSharedCacheChangesNoResult(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	w := ct.NewWorld(t, ct.Project(4, someBugs))
	w.Connect(ct.Messages, ct.Reviewer)
	w.Env = append(w.Env, "AWS_ENDPOINT_URL=http://"+listener.Addr().String())
	r := w.Scan(0, "--cache", "s3://bucket/canvass")
	if !r.Whole || len(r.Findings) != 1 || !strings.Contains(r.Notices[0], "shared cache failed") {
		t.Errorf("%+v", r)
	}
	w.Env = append(w.Env, "CANVASS_CACHE=s3://bucket/canvass")
	w.Run("scan", "--dry-run").Want(0, "shared cache failed")
	w.Run("scan", "--dry-run", "--format", "json").Want(0, "shared cache failed")
	w.Run("scan", "--goal", "anything", "--part", "1/2").Want(2, "shared cache failed")
	w.Run("scan", "--goal", "anything", "--dry-run").Want(2, "shared cache failed")
}

// emptyBucket is a server that lists nothing, and counts what else it is asked to do.
func emptyBucket(w *ct.World) (writes *atomic.Int64) {
	writes = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			writes.Add(1)
		} else if r.URL.Path != "/bucket/" || !strings.HasPrefix(r.URL.Query().Get("prefix"), "a/v1/") {
			w.T.Errorf("the bucket was asked for %s", r.URL)
		}
		fmt.Fprint(out, "<ListBucketResult></ListBucketResult>")
	}))
	w.T.Cleanup(server.Close)
	w.Env = append(w.Env, "AWS_REGION=us-east-1", "AWS_ENDPOINT_URL="+server.URL)
	return writes
}

func TestATrialSendsTheSharedCacheNothing(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(2, someBugs))
	w.Connect(ct.Messages, ct.Reviewer)
	w.Scan(0)
	writes := emptyBucket(w)
	w.Env = append(w.Env, "CANVASS_CACHE=s3://bucket/a")
	w.Write("ask.js", "export const meta = { description: 'd' }\nreturn agent('a', { cacheMode: 'independent' })")
	w.Run("scan", "--dry-run").Want(0)
	w.Run("run", "ask.js", "--demo").Want(0)
	connectMCP(w, "serve").call("scan", ct.Args{"dryRun": true})
	equal(t, "writes", writes.Load(), 0)
	if w.Scan(0); writes.Load() == 0 {
		t.Error("a real scan sent nothing either")
	}
}

func TestAMistypedBucketIsNoFolder(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, nil))
	agent := w.Connect(ct.Messages, ct.Reviewer)
	emptyBucket(w)
	for _, address := range []string{"s3:/bucket/a", "s3:bucket/a", `s3:\\bucket\a`, "s3//bucket/a", "s3:///bucket", "gs://bucket/a", "gs:/bucket", "https://example.com", "arn:aws:s3:::bucket"} {
		w.Run("scan", "--cache", address).Want(2, "s3://BUCKET/PREFIX")
	}
	wantNoCalls(t, agent)
	for _, address := range []string{"S3://bucket/a", " s3://bucket/a/ "} {
		equal(t, "notices with "+address, w.Cold().Scan(0, "--cache", address).Notices, nil)
	}
	equal(t, "the work tree", w.Git("status", "--porcelain", "--ignored"), "")
}

// paidFor names each task, as often as it was started.
func paidFor(tasks ct.Tasks) (names []string) {
	for _, task := range tasks {
		names = append(names, task.Role+" "+strings.Join(task.Paths(), " "))
	}
	slices.Sort(names)
	return names
}

// .ci/s3 starts a real server on loopback, with the bucket "canvass", and runs this.
func TestFourMachinesOnS3(t *testing.T) {
	endpoint := os.Getenv("CANVASS_TEST_S3")
	if !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		t.Skip("CANVASS_TEST_S3 names no server on loopback")
	}
	w := ct.NewWorld(t, ct.Project(16, someBugs))
	agent := w.Connect(ct.Messages, ct.Reviewer)
	alone := w.Cold().Scan(0)
	once := paidFor(agent.Take())
	shared := fmt.Sprintf("s3://canvass/run-%d", time.Now().UnixNano())
	w.Env = append(w.Env, "AWS_ENDPOINT_URL="+endpoint, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=made-up-secret", "CANVASS_CACHE="+shared)

	w.Cold().Scan(0, "--cache-read-only")
	agent.Take()
	w.Cold().Scan(0, "--part", "4/4", "--cache-read-only")
	doomed := agent.Take().Of("map").Paths()
	equal(t, "shards of the fourth part, after a read-only scan", len(doomed), 4)

	var mu sync.Mutex
	var finished []string
	var lost string // the shard that the kill cuts short
	var stalled atomic.Bool
	agent.Use(func(task *ct.Task) ct.Answer {
		mu.Lock()
		defer mu.Unlock()
		if path := task.Paths()[0]; slices.Contains(doomed, path) && !slices.Contains(finished, path) {
			if len(finished) == 2 {
				lost = path
				stalled.Store(true)
				return ct.Answer{Stall: true}
			}
			finished = append(finished, path)
		}
		return ct.Reviewer(task)
	})
	var machines []*ct.Process
	for i := 1; i <= 4; i++ {
		machines = append(machines, w.Cold().Start("scan", "--jobs", "1", "--part", fmt.Sprintf("%d/4", i)))
	}
	ct.Eventually(t, "the fourth machine has finished two shards", stalled.Load)
	_ = machines[3].Process.Kill()
	for _, machine := range machines[:3] {
		machine.Wait().Want(0, "partial")
	}
	parts := agent.Take()
	agent.Use(ct.Reviewer)
	r := w.Cold().Scan(0)
	last := agent.Take()
	equal(t, "tasks paid for by all five", paidFor(append(parts, last...)), slices.Sorted(slices.Values(append(once, "map "+lost))))
	equal(t, "shards paid for by the last scan", last.Of("map").Paths(), slices.DeleteFunc(doomed, func(path string) bool { return slices.Contains(finished, path) }))
	equal(t, "findings", timeless(r.Findings), timeless(alone.Findings))
	equal(t, "refuted", r.Refuted, alone.Refuted)
	equal(t, "notices", r.Notices, nil)
	equal(t, "states after the parts, and on one more machine", []report.State{r.Findings[0].State, w.Cold().Scan(0).Findings[0].State}, []report.State{report.StateNew, report.StatePersisting})
	equal(t, "findings that a new machine lists", len(listed(w.Cold(), "--all")), len(r.Findings))
	wantNoCalls(t, agent)

	damage(t, shared, endpoint)
	if r := w.Cold().Scan(0); len(r.Notices) != 1 || !strings.Contains(r.Notices[0], ".json is damaged") || len(agent.Take()) == 0 {
		t.Errorf("with damaged entries: %q", r.Notices)
	}
	equal(t, "notices once they have been found", w.Cold().Scan(0).Notices, nil)
	wantNoCalls(t, agent)
}

// damage overwrites every entry of a shared cache.
func damage(t *testing.T, address, endpoint string) {
	t.Helper()
	for name, value := range map[string]string{"AWS_ENDPOINT_URL_S3": endpoint, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "made-up-secret", "AWS_SESSION_TOKEN": ""} {
		t.Setenv(name, value)
	}
	bucket, err := s3.Open(address)
	if err != nil {
		t.Fatal(err)
	}
	files, err := bucket.List(t.Context(), "")
	for _, file := range files {
		err = cmp.Or(err, bucket.Put(t.Context(), file.Name, []byte("junk")))
	}
	if err != nil {
		t.Fatal(err)
	}
}

// The examples for each platform deal every shard, however the platform numbers its jobs.
func TestPartExamples(t *testing.T) {
	t.Parallel()
	expr, err := exec.LookPath("expr")
	if err != nil {
		t.Skip("the examples are for a POSIX shell")
	}
	for file, variable := range map[string]func(job int) string{
		"github.yml":      func(job int) string { return fmt.Sprint("PART=", job+1) },
		"gitlab.yml":      func(job int) string { return fmt.Sprint("CI_NODE_INDEX=", job+1) },
		"kubernetes.yaml": func(job int) string { return fmt.Sprint("JOB_COMPLETION_INDEX=", job) },
	} {
		text, err := os.ReadFile("../../examples/parts/" + file)
		if err := cmp.Or(err, yaml.Unmarshal(text, new(yaml.MapSlice))); err != nil {
			t.Fatal(err)
		}
		w := ct.NewWorld(t, ct.Project(4, nil))
		agent := w.Connect(ct.Messages, ct.Reviewer)
		for job := range 4 {
			cmd := w.Command()
			cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `"$0" ` + string(regexp.MustCompile(`scan --part ".*`).Find(text)), ct.Binary(t)}
			cmd.Env = append(cmd.Env, variable(job), "CI_NODE_TOTAL=4", "PATH="+filepath.Dir(expr))
			if out, err := cmd.CombinedOutput(); err != nil || len(agent.Take()) != 1 {
				t.Fatalf("%s, job %d: %v\n%s", file, job, err, out)
			}
		}
		w.Scan(0)
		wantNoCalls(t, agent)
	}
}

func TestThePodFailsWithoutItsCommit(t *testing.T) {
	t.Parallel()
	var job struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []struct{ Command []string } }
			}
		}
	}
	text, err := os.ReadFile("../../examples/parts/kubernetes.yaml")
	if err := cmp.Or(err, yaml.Unmarshal(text, &job)); err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	for _, program := range []string{lookPath(t, "git"), lookPath(t, "mktemp"), lookPath(t, "expr"), ct.Binary(t)} {
		if err := os.Symlink(program, filepath.Join(bin, filepath.Base(program))); err != nil {
			t.Skip(err)
		}
	}
	w := ct.NewWorld(t, ct.Project(4, nil))
	agent := w.Connect(ct.Messages, ct.Reviewer)
	for commit, tasks := range map[string]int{w.Git("rev-parse", "HEAD"): 1, strings.Repeat("1", 40): 0, "": 0} {
		pod := w.Cold().Command()
		pod.Path, pod.Args = "/bin/sh", job.Spec.Template.Spec.Containers[0].Command
		pod.Env = append(pod.Env, "PATH="+bin, "TMPDIR="+t.TempDir(), "REPOSITORY=file://"+w.Dir, "COMMIT="+commit, "JOB_COMPLETION_INDEX=0")
		if out, err := pod.CombinedOutput(); (err == nil) != (tasks > 0) || len(agent.Take()) != tasks {
			t.Errorf("with the commit %q: %v\n%s", commit, err, out)
		}
	}
}

func TestTheMatrixUploadsAReportThatFailsTheGate(t *testing.T) {
	t.Parallel()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Uses, If string } }
	}
	text, err := os.ReadFile("../../examples/parts/github.yml")
	if err := cmp.Or(err, yaml.Unmarshal(text, &workflow)); err != nil {
		t.Fatal(err)
	}
	steps := workflow.Jobs["report"].Steps
	if upload := steps[len(steps)-1]; !strings.Contains(upload.Uses, "upload-sarif") || upload.If != "${{ !cancelled() }}" {
		t.Errorf("the last step is %+v", upload)
	}
}

func lookPath(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skip(err)
	}
	return path
}
