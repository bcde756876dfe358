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
local function judge(repeated, first, last, key, key_before, key_over, life, fields, records, size)
  local call, sub = redis.call, string.sub
  if call('EXISTS', key) == 0 then
    call('HSET', key, '', '')
    call('PEXPIRE', key, life)
    -- This frees a large hash off the main thread, which expiry does not.
    call('UNLINK', key_over)
  end
  local now = call('HMGET', key, unpack(ARGV, fields + first, fields + last))
  local before = call('HMGET', key_before, unpack(ARGV, fields + first, fields + last))

  local changes, changed, count = {}, {}, 0
  for v = first, last do
    local field, start = ARGV[fields + v], (v - 1) * size + 1
    local place, earlier = changed[field], before[v - first + 1]
    local held = place and changes[place] or now[v - first + 1]
    local visit = (held or earlier) and sub(records, start, start + 5)
    local at = earlier and locate(earlier, visit, size)
    if at and ms(records, start, size) < ms(earlier, at, size) or held and locate(held, visit, size) then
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

