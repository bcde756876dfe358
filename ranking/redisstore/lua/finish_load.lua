-- Completes the boards that lasted through the whole load.
-- ARGV: 10 the load's token, 11 the last post loaded, 12 SQL's version, 13 "1" if SQL holds later days.
-- Result: 1.
local m = redis.call('HMGET', meta, 'epoch', 'load', 'load_after')
if m[1] ~= epoch or m[2] ~= ARGV[10] or m[3] ~= ARGV[11] then return refuse() end
redis.call('HDEL', meta, 'load', 'until')
redis.call('HSET', meta, 'loaded', ARGV[12])
if ARGV[13] == '1' then redis.call('HSET', meta, 'until', ARGV[2]) end
for i = 1, 5 do
  if condition(i) then redis.call('ZADD', KEYS[3 + i], COMPLETE, sentinel) end
end
return 1
