// Package discover runs discovery against real site generators, and against floods and large sitemaps.
package discover
