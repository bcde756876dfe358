-- Follows boards.lua in begin_load.lua.

local function sum(key, views_in)
  local views = 0
  for _, value in ipairs(redis.call('HVALS', key)) do views = views + views_in(value) end
  return views
end

-- Sets the numbers behind the site's total (see keys.go) from the views that are buffered: always
-- where they are missing, as in the data of earlier versions, and otherwise if that is quick.
local function recount()
  local m = redis.call('HMGET', meta, 'offset', 'counted')
  if m[1] and redis.call('HLEN', inbox) + redis.call('HLEN', open) + redis.call('HLEN', sealed) > 5000 then return end
  local sealed_to = sum(sealed, tonumber)
  local raised = sealed_to + sum(open, tonumber)
  local counted = raised + sum(inbox, waiting_in) - waiting_in(redis.call('HGET', inbox, '!'))
  local function set(field, number) redis.call('HSET', meta, field, string.format('%d', number)) end
  set('sealed_from', 0)
  set('sealed_to', sealed_to)
  set('raised', raised)
  set('counted', counted)
  if m[1] then set('offset', m[1] + m[2] - counted) end
end
