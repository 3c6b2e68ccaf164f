package browser

// PID returns the process id of the browser that is running, or 0.
func (d *Driver) PID() int {
	for _, p := range []*pool{d.chromium, d.firefox} {
		p.mu.Lock()
		running := p.engine
		p.mu.Unlock()
		switch browser := running.(type) {
		case *chromium:
			return browser.process.pid
		case *firefox:
			return browser.process.pid
		}
	}
	return 0
}
