-- Raises the catalog's version. An empty Redis learns it from the next load.
-- KEYS: 1 meta. ARGV: 1 site, 2 version. Result: 1.
local m = redis.call('HMGET', KEYS[1], 'site', 'catalog')
if m[1] == ARGV[1] and tonumber(m[2] or '-1') < tonumber(ARGV[2]) then
  -- Deleting first is allowed when memory is full, and lets the script go on writing.
  redis.call('HDEL', KEYS[1], 'catalog')
  redis.call('HSET', KEYS[1], 'catalog', ARGV[2])
end
return 1
