package coop

// WorkerOptions set up the Web Worker that a client ticks on in a browser, where
// a hidden tab's own timers fire only once a second. Native builds ignore them.
type WorkerOptions struct {
	// URL is where the page's origin serves [WorkerScript]. Without it the
	// script is loaded from a blob, which a content security policy may forbid.
	URL string
	// OnFallback is told, once, if the worker cannot run. The client then ticks
	// on the page's timer, and holds up its friends while it is hidden. The
	// default is a warning in the console.
	OnFallback func(err error)
}

// WorkerScript returns the JavaScript of the worker. It posts every 4 ms, but only
// once the page has answered the last post, so that ticks never pile up.
func WorkerScript() string { return workerScript }

const workerScript = `let answered = true;
onmessage = () => { answered = true; };
setInterval(() => {
  if (answered) {
    answered = false;
    postMessage(0);
  }
}, 4);
`
