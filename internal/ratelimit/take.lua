-- Charges many operations, in order, with the same few commands however many they are.
--
-- KEYS    1 the current window and 2 the one before: hashes of client -> usage, and 'window' -> its number
-- ARGV    algorithm, count, span (ms), window, elapsed (ms), most clients; then n clients; then their n costs
-- Result  for each operation, its client's current and previous usage before it (current is -1 where
--         there was no room for the client); then the window that was charged

local algorithm, count, span = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local window, elapsed = tonumber(ARGV[4]), tonumber(ARGV[5])
local n = (#ARGV - 6) / 2

local stored = tonumber(redis.call('HGET', KEYS[1], 'window'))
if not stored or stored < window then
  -- UNLINK frees a large hash off the main thread, which expiry does not.
  redis.call('UNLINK', KEYS[2])
  if stored == window - 1 then
    redis.call('RENAME', KEYS[1], KEYS[2])
  else
    redis.call('UNLINK', KEYS[1])
  end
  redis.call('HSET', KEYS[1], 'window', ARGV[4])
  redis.call('PEXPIRE', KEYS[1], string.format('%d', 3 * span))
elseif stored > window then
  window, elapsed = stored, 0
end

local bucket, sliding = algorithm == 'token-bucket', algorithm == 'sliding-window'
local currents = redis.call('HMGET', KEYS[1], unpack(ARGV, 7, 6 + n))
local previouses = (bucket or sliding) and redis.call('HMGET', KEYS[2], unpack(ARGV, 7, 6 + n)) or {}
local room = tonumber(ARGV[6]) + 1 - redis.call('HLEN', KEYS[1])
local capacity, earned = count * span, elapsed * count

local result, charged = {}, {}
for i = 1, n do
  local client, cost = ARGV[6 + i], ARGV[6 + n + i] + 0
  local known = charged[client] or currents[i]
  local current, previous = (known or 0) + 0, (previouses[i] or 0) + 0
  if known or room > 0 then
    local load, after = current * span, current + cost
    if bucket then
      load = math.max(current, previous - capacity, earned) - earned
      after = earned + load + cost * span
    elseif sliding then
      load = load + previous * (span - elapsed)
    end
    if load + cost * span <= capacity then
      charged[client] = after
      if not known then room = room - 1 end
    end
  else
    current = -1
  end
  result[2 * i - 1], result[2 * i] = current, previous
end

local fields, last = {}, 0
for client, usage in pairs(charged) do
  fields[last + 1], fields[last + 2] = client, string.format('%d', usage)
  last = last + 2
end
if last > 0 then redis.call('HSET', KEYS[1], unpack(fields)) end

result[2 * n + 1] = window
return result
