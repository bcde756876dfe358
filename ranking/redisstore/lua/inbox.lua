-- Opens the scripts that read or write entries of the inbox. An entry is one
-- character for a post's waiting views, and then its score on the all-time board.
local function waiting_in(entry) return entry and string.byte(entry) - 48 or 0 end

local function score_in(entry) return string.sub(entry, 2) end

local function entry_of(views, score) return string.char(48 + views) .. score end

