package site

import (
	"fmt"
	"math"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// PagesPerHost is the number of shop pages on each host of a MultiHostSite. Each page links to all of them.
const PagesPerHost = 10

const hostLatency = 200 * time.Millisecond

// A MultiHostSite is many slow hosts on loopback, which record how often they are requested.
type MultiHostSite struct {
	Origins []string
	server  *http.Server

	mu          sync.Mutex
	requestedAt map[string]time.Time // the latest request, by host
	minInterval time.Duration
}

// StartMultiHost serves /shop/0 to /shop/9 on each of hostCount addresses.
func StartMultiHost(hostCount int) (*MultiHostSite, error) {
	s := &MultiHostSite{requestedAt: map[string]time.Time{}, minInterval: math.MaxInt64}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "User-agent: *\nDisallow: /cart\n") })
	mux.HandleFunc("GET /shop/{n}", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.PathValue("n"))
		writePlainShop(w, page)
		for target := range PagesPerHost {
			fmt.Fprintf(w, `</ul><a href="/shop/%d">Page %[1]d</a>`, target)
		}
	})
	s.server = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			s.recordRequest(r.Host)
		}
		time.Sleep(hostLatency)
		mux.ServeHTTP(w, r)
	})}
	for i := range hostCount {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.%d.%d:0", 1+i/250, 1+i%250))
		if err != nil {
			s.Close()
			return nil, err
		}
		s.Origins = append(s.Origins, "http://"+listener.Addr().String())
		go func() { _ = s.server.Serve(listener) }()
	}
	return s, nil
}

func (s *MultiHostSite) recordRequest(host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if previous, found := s.requestedAt[host]; found {
		s.minInterval = min(s.minInterval, time.Since(previous))
	}
	s.requestedAt[host] = time.Now()
}

// MinInterval returns the shortest time between two requests to one host, not counting robots.txt.
func (s *MultiHostSite) MinInterval() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.minInterval
}

// Close stops the server.
func (s *MultiHostSite) Close() { _ = s.server.Close() }
