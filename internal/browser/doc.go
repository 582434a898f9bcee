// Package browser has what the transports need to call JavaScript: handlers, exceptions, promises and bytes.
package browser
