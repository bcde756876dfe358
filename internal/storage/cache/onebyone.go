package cache

import "context"

// OneByOne makes a Load of a function that reads one key.
func OneByOne[K comparable, V any](load func(context.Context, K) (V, error)) func(context.Context, []K) (map[K]V, error) {
	return func(ctx context.Context, keys []K) (values map[K]V, err error) {
		values = make(map[K]V, len(keys))
		for _, key := range keys {
			if values[key], err = load(ctx, key); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
}
