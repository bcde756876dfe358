-- Follows boards.lua in record.lua.
-- Judges the visits first to last of a call, all of one slot, and remembers those that count.
-- ARGV[fields + v] is visit v's field, and ARGV[records + v] its record: see keys.go.
local function judge(counts, first, last, key, key_before, key_over, life, fields, records)
  local call, find = redis.call, string.find
  if call('EXISTS', key) == 0 then
    call('HSET', key, '', '')
    call('PEXPIRE', key, life)
    -- This frees a large hash off the main thread, which expiry does not.
    call('UNLINK', key_over)
  end
  local now = call('HMGET', key, unpack(ARGV, fields + first, fields + last))
  local before = call('HMGET', key_before, unpack(ARGV, fields + first, fields + last))

  local function ms(text, at)
    local a, b, c, d, e = string.byte(text, at + 8, at + 12)
    return (((a * 256 + b) * 256 + c) * 256 + d) * 256 + e
  end
  local changes, changed, size = {}, {}, 0
  for v = first, last do
    local field, record = ARGV[fields + v], ARGV[records + v]
    local place, earlier = changed[field], before[v - first + 1]
    local held = place and changes[place] or now[v - first + 1]
    local visit = (held or earlier) and string.sub(record, 1, 8)
    local at = earlier and find(earlier, visit, 1, true)
    if not (at and ms(record, 1) < ms(earlier, at)) and not (held and find(held, visit, 1, true)) then
      counts[v] = '1'
      if not place then
        size = size + 2
        place, changed[field], changes[size - 1] = size, size, field
      end
      changes[place] = held and held .. record or record
    else
      counts[v] = '0'
    end
  end
  if size > 0 then call('HSET', key, unpack(changes)) end
end

