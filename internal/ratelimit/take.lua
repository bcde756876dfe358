-- Charges many operations, in order, with the same few commands however many they are.
--
-- KEYS    1 the current window: a hash of client -> usage, 'window' -> its number, and 'pass' -> the last
--         pass whose operations were all allowed. 2 another window: the one before for a sliding window,
--         and for a token bucket the next, with the buckets that are not yet full when it starts.
-- ARGV    algorithm, count, span (ms), window, elapsed (ms), most clients, pass, n; then n clients;
--         then their costs, unless all are 1
-- Result  the window that was charged; then, for each operation whose client carried a load, its number
--         from 0 and that client's current and previous usage before it (-1 where there was no room)

local call, current_key, other_key = redis.call, KEYS[1], KEYS[2]
local bucket, sliding = ARGV[1] == 'token-bucket', ARGV[1] == 'sliding-window'
local count, span, window, elapsed, n = ARGV[2] + 0, ARGV[3] + 0, ARGV[4] + 0, ARGV[5] + 0, ARGV[8] + 0

local function text(number) return string.format('%d', number) end

local currents = call('HMGET', current_key, 'window', unpack(ARGV, 9, 8 + n))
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
  call('HSET', current_key, 'window', ARGV[4], 'pass', '')
  call('PEXPIRE', current_key, text(3 * span))
  currents = call('HMGET', current_key, 'window', unpack(ARGV, 9, 8 + n))
elseif stored > window then
  window, elapsed = stored, 0
end

local previouses = sliding and call('HMGET', other_key, unpack(ARGV, 9, 8 + n)) or {}
local room = ARGV[6] + 2 - call('HLEN', current_key)
local capacity, earned = count * span, elapsed * count

local result, charged, fields, size, carried = {window}, {}, {'pass', ARGV[7]}, 2, {}
local last, last_text
for i = 1, n do
  local client, cost = ARGV[8 + i], (ARGV[8 + n + i] or 1) + 0
  local known = charged[client] or currents[i + 1]
  local current, previous = (known or 0) + 0, (previouses[i] or 0) + 0
  local load, after = current * span + previous * (span - elapsed), current + cost
  if bucket then
    load = current > earned and current - earned or 0
    after = earned + load + cost * span
  end
  if not known and room <= 0 then current, load = -1, capacity end
  if load > 0 then
    local at = #result
    result[at + 1], result[at + 2], result[at + 3] = i - 1, current, previous
  end
  if load + cost * span <= capacity then
    if not known then room = room - 1 end
    if after ~= last then last, last_text = after, text(after) end
    charged[client], fields[size + 1], fields[size + 2], size = after, client, last_text, size + 2
    if bucket and after > capacity then
      carried[#carried + 1] = client
      carried[#carried + 1] = text(after - capacity)
    end
  else
    fields[2] = ''
  end
end

if size > 2 then call('HSET', current_key, unpack(fields)) end
if #carried > 0 then
  call('HSET', other_key, unpack(carried))
  call('PEXPIRE', other_key, text(3 * span))
end
return result
