package broker

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// errMalformedURL quotes nothing, since there is no telling which part of a broken URL is secret.
var errMalformedURL = errors.New("not a NATS URL (not shown, as it may hold a password): " +
	"write nats://[user:password@]host[:port], with commas between several, " +
	"and percent-encode punctuation in a password or token")

// CheckURL reports whether list is one NATS URL, or several with commas between them.
// Its error holds no credentials.
func CheckURL(list string) error {
	_, err := redactURLs(list)
	return err
}

// redactURLs returns the scheme, host and port of each URL in list. It refuses any list in which
// the client library could take part of a secret for a host, and so quote it in an error.
func redactURLs(list string) ([]string, error) {
	var shown []string
	afterBareHost := false
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		hasUser := strings.Contains(entry, "@")
		if !strings.Contains(entry, "://") {
			if hasUser && afterBareHost {
				return nil, errMalformedURL // what came before may be this secret's first half
			}
			entry = "nats://" + entry
		}
		afterBareHost = !hasUser
		u, err := url.Parse(entry)
		if err != nil || u.Hostname() == "" || !validPort(u.Port()) ||
			strings.Contains(u.Path+u.RawQuery+u.Fragment+u.Opaque, "@") {
			return nil, errMalformedURL
		}
		if !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return nil, errors.New("the URL has an unknown scheme: start it with nats://, tls://, ws:// or wss://")
		}
		shown = append(shown, fmt.Sprintf("%s://%s", u.Scheme, u.Host))
	}
	if len(shown) == 0 {
		return nil, errors.New("no URL is given: write nats://host[:port]")
	}
	return shown, nil
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && number > 0
}
