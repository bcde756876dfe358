-- KEYS:   the lock
-- ARGV:   the owner's token
-- Result: 1 if the lock was released, 0 if it is no longer this owner's
if redis.call('GET', KEYS[1]) ~= ARGV[1] then
  return 0
end
return redis.call('DEL', KEYS[1])
