package e2e

import (
	"fmt"
	"io"
	"math/rand"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A numberedUpload has one function that no other has, so an answer shows which uploads it counts.
type numberedUpload struct {
	number             int
	name, branch, leaf string
	start              int64
	isLate             bool
}

func (u numberedUpload) function() string { return "f" + strconv.Itoa(u.number) }
func (u numberedUpload) weight() int      { return 1 + u.number%7 }

func (u numberedUpload) folded() string {
	return fmt.Sprintf("main;%s 1\nmain;%s;%s %d\n", u.function(), u.branch, u.leaf, u.weight())
}

func (u numberedUpload) addTo(costs map[string]cost) {
	add := func(function string, self, total int) {
		costs[function] = cost{costs[function].self + 1e7*float64(self), costs[function].total + 1e7*float64(total)}
	}
	add("main", 0, 1+u.weight())
	add(u.function(), 1, 1)
	add(u.branch, 0, u.weight())
	add(u.leaf, u.weight(), u.weight())
}

// An account knows what was sent to a cluster, and what the cluster must therefore answer.
type account struct {
	sync.Mutex
	random     *rand.Rand
	began      time.Time
	sent       []numberedUpload
	stored     map[int]bool // Acknowledged, or shown by an answer.
	unanswered []numberedUpload
}

func newAccount() *account {
	return &account{random: rand.New(rand.NewSource(11)), began: time.Now(), stored: map[int]bool{}}
}

// next is an upload that had no answer, or any earlier one, as if its answer had been lost, or a new one.
func (a *account) next() numberedUpload {
	a.Lock()
	defer a.Unlock()
	switch chance := a.random.Intn(8); {
	case chance < 4 && len(a.unanswered) > 0:
		upload := a.unanswered[0]
		a.unanswered = a.unanswered[1:]
		return upload
	case chance == 4 && len(a.sent) > 0:
		return a.sent[a.random.Intn(len(a.sent))]
	}
	a.sent = append(a.sent, a.newUpload())
	return a.sent[len(a.sent)-1]
}

// Late uploads are packed when they pause, so the services take turns to send them. They fall in a few hours of three
// days, which gives roll-ups and merges.
func (a *account) newUpload() numberedUpload {
	const services = 3
	u := numberedUpload{number: len(a.sent), start: time.Now().Unix()}
	u.branch, u.leaf = fmt.Sprint("g", a.random.Intn(20)), fmt.Sprint("h", a.random.Intn(20))
	service := a.random.Intn(services)
	if u.isLate = a.random.Intn(2) == 0; u.isLate {
		service = int(time.Since(a.began)/time.Second) % services
		u.start = a.began.Unix() - int64(86400*(1+a.random.Intn(3))+a.random.Intn(7200))
	}
	u.name = fmt.Sprintf("shop%d{node=n%d}", service, a.random.Intn(3))
	return u
}

func (a *account) noteStored(number int) {
	a.Lock()
	defer a.Unlock()
	a.stored[number] = true
}

func (a *account) noteUnanswered(upload numberedUpload) {
	a.Lock()
	defer a.Unlock()
	a.unanswered = append(a.unanswered, upload)
}

func (a *account) storedNow() (numbers []int) {
	a.Lock()
	defer a.Unlock()
	for number := range a.stored {
		numbers = append(numbers, number)
	}
	return numbers
}

func (a *account) question(rollups bool) string {
	return api("top", "query", `{service_name=~"shop."}`, "type", "cpu", "limit", "0", "rollups", fmt.Sprint(rollups),
		"from", fmt.Sprint(a.began.Unix()-4*86400), "to", fmt.Sprint(a.began.Unix()+86400))
}

// audit accepts the exact sums of any uploads that were sent, if all that were `due` are among them.
func (a *account) audit(answer topReport, due []int) error {
	a.Lock()
	defer a.Unlock()
	got, want, profiles := answer.costs(), map[string]cost{}, 0
	for _, number := range due {
		if _, found := got[a.sent[number].function()]; !found {
			return fmt.Errorf("%+v was stored, and is missing", a.sent[number])
		}
	}
	for _, upload := range a.sent {
		if _, found := got[upload.function()]; found {
			a.stored[upload.number] = true
			upload.addTo(want)
			profiles++
		}
	}
	for name := range got {
		if got[name] != want[name] {
			return fmt.Errorf("%s has %+v, and its uploads add up to %+v", name, got[name], want[name])
		}
	}
	if len(got) != len(want) || answer.Profiles != profiles || answer.Total != want["main"].total {
		return fmt.Errorf("%d functions have %v ns in %d profiles, want %d with %v in %d",
			len(got), answer.Total, answer.Profiles, len(want), want["main"].total, profiles)
	}
	return nil
}

// A busyNode is a node that gets uploads and queries until it is told to rest.
type busyNode struct {
	*process
	name    string
	t       *testing.T
	account *account
	secrets []string

	mayBreak, resting      atomic.Bool // The first excuses broken connections.
	current, late, answers atomic.Int64
	working                sync.WaitGroup
}

// A connection that is never reused cannot be closed by a node just as it is used.
var singleUseClient = &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}

// call fails the test on any answer but a 200 or one that says to try again. It may be used on any goroutine.
func (n *busyNode) call(method, path, content string) (body string, succeeded bool) {
	response, err := singleUseClient.Do(must(http.NewRequest(method, n.url+path, strings.NewReader(content))))
	var whole []byte
	if err == nil {
		defer response.Body.Close()
		whole, err = io.ReadAll(response.Body)
	}
	if err != nil {
		if !n.mayBreak.Load() {
			n.complain(err)
		}
		return "", false
	}
	body, succeeded = string(whole), response.StatusCode == http.StatusOK
	isRetryable := response.StatusCode == http.StatusServiceUnavailable &&
		(response.Header.Get("Retry-After") != "" || strings.HasPrefix(path, "/ready"))
	if !succeeded && !isRetryable {
		n.complain(fmt.Errorf("%s %s: status %d: %.500s", method, path, response.StatusCode, body))
	}
	n.complain(findSecretOrDamage(body, n.secrets))
	return body, succeeded
}

func (n *busyNode) complain(err error) {
	if err != nil {
		n.t.Errorf("%s, node %s: %v", time.Now().Format("15:04:05.000"), n.name, err)
	}
}

func findSecretOrDamage(text string, secrets []string) error {
	for _, line := range strings.Split(text, "\n") {
		for _, secret := range secrets {
			if strings.Contains(line, secret) {
				return fmt.Errorf("a secret is in %.500q", line)
			}
		}
		if at := strings.Index(line, "is damaged"); at >= 0 {
			return fmt.Errorf("nothing was damaged, but it says %.500q, and %.200q", line, line[at:])
		}
	}
	return nil
}

// submit has the upload sent to any node again if it fails, and also while it is slow, as an agent would.
func (n *busyNode) submit(upload numberedUpload) (isAcknowledged bool) {
	impatience := time.AfterFunc(time.Second, func() { n.account.noteUnanswered(upload) })
	path := fmt.Sprintf("/ingest?name=%s&from=%d&until=%d", url.QueryEscape(upload.name), upload.start, upload.start+10)
	_, isAcknowledged = n.call("POST", path, upload.folded())
	if impatience.Stop() && !isAcknowledged {
		n.account.noteUnanswered(upload)
	}
	if isAcknowledged {
		n.account.noteStored(upload.number)
		map[bool]*atomic.Int64{false: &n.current, true: &n.late}[upload.isLate].Add(1)
	}
	return isAcknowledged
}

func (n *busyNode) askForSums(rollups bool) (isAnswered bool) {
	due := n.account.storedNow()
	body, isAnswered := n.call("GET", n.account.question(rollups), "")
	if isAnswered {
		n.complain(n.account.audit(decode[topReport]([]byte(body)), due))
		n.answers.Add(1)
	}
	return isAnswered
}

// repeat ends with the test's first failure too, which would otherwise be told many times.
func (n *busyNode) repeat(pause time.Duration, step func(round int)) {
	n.working.Add(1)
	go func() {
		defer n.working.Done()
		for round := 0; !n.resting.Load() && !n.t.Failed(); round++ {
			step(round)
			time.Sleep(pause)
		}
	}()
}

func (n *busyNode) beginUploads() {
	for sender := 0; sender < 2; sender++ {
		n.repeat(100*time.Millisecond, func(int) { n.submit(n.account.next()) })
	}
}

// A node may need a moment to notice an absence, but must not go on saying that it is ready while it refuses queries.
func (n *busyNode) beginQueries() {
	const mostRefusalsWhileReady = 12
	refusals := 0
	n.repeat(400*time.Millisecond, func(round int) {
		if n.askForSums(round%4 != 0) {
			refusals = 0
		} else if _, isReady := n.call("GET", "/ready", ""); !isReady {
			refusals = 0
		} else if refusals++; refusals > mostRefusalsWhileReady {
			body, _ := n.call("GET", n.account.question(true), "")
			n.complain(fmt.Errorf("it is ready, and has refused %d queries in a row: %.500s", refusals, body))
		}
	})
}

func (n *busyNode) rest() {
	n.resting.Store(true)
	n.working.Wait()
}
