-- Follows boards.lua in record.lua.
-- Returns where a visit's record starts in the text of a field.
local function locate(text, visit, size)
  local at = string.find(text, visit, 1, true)
  while at and at % size ~= 1 do at = string.find(text, visit, at + 1, true) end
  return at
end

-- Returns the time in the record that starts at a place.
local function ms(text, at, size)
  local time = 0
  for i = at + 6, at + size - 1 do time = time * 256 + string.byte(text, i) end
  return time
end

-- Judges the visits first to last of a call, all of one slot: it sets repeated[v], or else remembers v.
-- ARGV[fields + v] is visit v's field, and records holds each visit's record in size bytes: see keys.go.
-- KEYS[k] is the first of the run's four keys.
local function judge(repeated, first, last, k, life, fields, records, size)
  local call, sub = redis.call, string.sub
  local key, key_before, key_after, key_over = unpack(KEYS, k, k + 3)
  if call('EXISTS', key) == 0 then
    call('HSET', key, '', '')
    call('PEXPIRE', key, life)
    -- This frees a large hash off the main thread, which expiry does not.
    call('UNLINK', key_over)
  end
  local now = call('HMGET', key, unpack(ARGV, fields + first, fields + last))
  local before = call('HMGET', key_before, unpack(ARGV, fields + first, fields + last))
  -- A view that was queued may come after the same reader's next one.
  local after = call('EXISTS', key_after) == 1 and call('HMGET', key_after, unpack(ARGV, fields + first, fields + last)) or {}

  local changes, changed, count = {}, {}, 0
  for v = first, last do
    local field, start = ARGV[fields + v], (v - 1) * size + 1
    local place, earlier, later = changed[field], before[v - first + 1], after[v - first + 1]
    local held = place and changes[place] or now[v - first + 1]
    local visit = (held or earlier or later) and sub(records, start, start + 5)
    local behind, ahead = earlier and locate(earlier, visit, size), later and locate(later, visit, size)
    if held and locate(held, visit, size)
      or behind and ms(records, start, size) < ms(earlier, behind, size)
      or ahead and ms(later, ahead, size) < ms(records, start, size) then
      repeated[v] = true
    else
      if not place then
        count = count + 2
        place, changed[field], changes[count - 1] = count, count, field
      end
      local record = sub(records, start, start + size - 1)
      changes[place] = held and held .. record or record
    end
  end
  if count > 0 then call('HSET', key, unpack(changes)) end
end

