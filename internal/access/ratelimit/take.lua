-- Charges many operations, in order, with the same few commands however many they are.
--
-- KEYS    1 the current window: a hash of client -> usage, and 'window' -> its number.
--         2 another window: the one before for a sliding window, and for a token bucket
--         the next, with the buckets that are not yet full when it starts.
-- ARGV    algorithm, count, span (ms), window, elapsed (ms), most clients; then n clients;
--         then their costs, negative for one that is already spent
-- Result  the window that was charged; then, for each operation whose client carried a load, its number
--         from 0 and that client's current and previous usage before it (-1 where there was no room)

local call, current_key, other_key = redis.call, KEYS[1], KEYS[2]
local bucket, sliding = ARGV[1] == 'token-bucket', ARGV[1] == 'sliding-window'
local count, span, window, elapsed, n = ARGV[2] + 0, ARGV[3] + 0, ARGV[4] + 0, ARGV[5] + 0, (#ARGV - 6) / 2

local function text(number) return string.format('%d', number) end

local currents = call('HMGET', current_key, 'window', unpack(ARGV, 7, 6 + n))
local stored = tonumber(currents[1])
if not stored or stored < window then
  local from, to = bucket and other_key or current_key, bucket and current_key or other_key
  -- UNLINK frees a large hash off the main thread, which expiry does not.
  call('UNLINK', to)
  if stored == window - 1 and (bucket or sliding) and call('EXISTS', from) == 1 then
    call('RENAME', from, to)
  else
    call('UNLINK', from)
  end
  call('HSET', current_key, 'window', ARGV[4])
  call('PEXPIRE', current_key, text(3 * span))
  currents = call('HMGET', current_key, 'window', unpack(ARGV, 7, 6 + n))
elseif stored > window then
  window, elapsed = stored, 0
end

local previouses = sliding and call('HMGET', other_key, unpack(ARGV, 7, 6 + n)) or {}
local room = ARGV[6] + 1 - call('HLEN', current_key)
local capacity, earned = count * span, elapsed * count

local result, charged, fields, carried = {window}, {}, {}, {}
for i = 1, n do
  local client, cost = ARGV[6 + i], ARGV[6 + n + i] + 0
  local known = charged[client] or currents[i + 1]
  local current, previous = (known or 0) + 0, (previouses[i] or 0) + 0
  local load = bucket and math.max(current - earned, 0) or current * span + previous * (span - elapsed)
  local fits = cost < 0 or load + cost * span <= capacity
  if cost < 0 then cost = math.min(-cost, math.floor(math.max(2 * capacity - load, 0) / span)) end
  if not known and room <= 0 then current, load, fits = -1, capacity, false end
  if load > 0 then
    local at = #result
    result[at + 1], result[at + 2], result[at + 3] = i - 1, current, previous
  end
  if fits then
    local after = bucket and earned + load + cost * span or current + cost
    if not known then room = room - 1 end
    charged[client] = after
    fields[#fields + 1] = client
    fields[#fields + 1] = text(after)
    if bucket and after > capacity then
      carried[#carried + 1] = client
      carried[#carried + 1] = text(after - capacity)
    end
  end
end

if #fields > 0 then call('HSET', current_key, unpack(fields)) end
if #carried > 0 then
  call('HSET', other_key, unpack(carried))
  call('PEXPIRE', other_key, text(3 * span))
end
return result
