# Runs a bundle of unskip's on a device: run.ps1 RESULTS_DIR
#
# `plan.ps1` beside it says what to run, by calling the functions below. This is the twin of run.sh, whose comments
# describe them, for Windows PowerShell 5.1 and later. It gives no verdict. A function with a capital in its name is not
# called by the plan.
param([Parameter(Mandatory = $true)][string]$ResultsDirectory)
$ErrorActionPreference = 'Stop'

$root = $PSScriptRoot.Replace('\', '/')
$scratch = "$root/scratch/0"
$results = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($ResultsDirectory)
$utf8 = New-Object Text.UTF8Encoding $false
$bytewise = [Text.Encoding]::GetEncoding(28591)
$clock = [Diagnostics.Stopwatch]::StartNew()
$nothing = New-Object byte[] 0

$bundle = @{ records = 0; bytes = 0; longest = 0; worked = $false; cases = ''; caseCount = 0; failures = 0 }
$errand = @{ number = 0; marks = '' }
$run = @{}
$hitsOf = @{}
$listingOf = @{}
$tolerance = @{}

function Get-Now { [long][Math]::Floor($clock.ElapsedMilliseconds / 10) }

function Split-Lines([string]$text) { @($text -split "\r?\n" | Where-Object { $_ }) }

# A pattern that finds any of the lines.
function Get-AnyOf([string]$lines) { (Split-Lines $lines | ForEach-Object { [regex]::Escape($_) }) -join '|' }

function Read-Bytes([string]$path, [long]$most) {
    if (-not [IO.File]::Exists($path)) { return , $nothing }
    $file = [IO.File]::Open($path, 'Open', 'Read', 'ReadWrite')
    try { return , (New-Object IO.BinaryReader $file).ReadBytes([Math]::Min($file.Length, $most)) } finally { $file.Dispose() }
}

# Results

function Add-Record([string]$step, [string]$item = '-', [string]$value) {
    $shown = $run.output
    $marks = $nothing
    if ($shown.Length -gt 524288) {
        $all = $bytewise.GetString($shown)
        $wanted = Get-AnyOf "runtime error: `nSanitizer: `n$($bundle.signs)`n$($errand.marks)"
        if ($step -eq 'list') { $wanted = '' }
        $lines = [regex]::Matches($all, "(?m)^.*?(?:$wanted).*") | ForEach-Object { $_.Value + "`n" }
        $marks = $bytewise.GetBytes([string](-join $lines))
        $shown = $bytewise.GetBytes($all.Substring(0, 131072) + "`n[...]`n" + $all.Substring($all.Length - 131072))
    }
    if (-not $value) { $value = '-' }
    $head = $utf8.GetBytes("run $($bundle.stamp) $($bundle.records) $($errand.number) $step $($run.status) $($run.hung) " +
        "$($run.took) $value $($shown.Length) $($marks.Length) $($run.report.Length) $($run.hits.Length) $item`n")
    $record = New-Object IO.MemoryStream
    foreach ($part in $head, $shown, $marks, $run.report, $run.hits) { $record.Write($part, 0, $part.Length) }
    $sum = [Security.Cryptography.SHA256]::Create().ComputeHash($record.ToArray())
    $tail = $utf8.GetBytes([BitConverter]::ToString($sum).Replace('-', '').ToLowerInvariant() + "`n")
    $record.Write($tail, 0, $tail.Length)
    $file = [IO.File]::Open("$results/observations", 'Append')
    try { $record.WriteTo($file) } finally { $file.Dispose() }
    $bundle.records++
    $bundle.bytes += $record.Length
}

function Reset-Run {
    try { [IO.Directory]::Delete($scratch, $true) } catch [IO.DirectoryNotFoundException] { }
    [void][IO.Directory]::CreateDirectory("$scratch/tmp")
    $script:run = @{ status = '0'; hung = 0; took = 0; output = $nothing; report = $nothing; hits = $nothing }
}

function note([string]$step, [string]$item = '-') {
    Reset-Run
    Add-Record $step $item
}

function Write-JUnit {
    [IO.File]::WriteAllText("$results/junit.xml", "<?xml version=`"1.0`" encoding=`"UTF-8`"?>`n<testsuites>`n" +
        "<testsuite name=`"unskip $($bundle.target)`" tests=`"$($bundle.caseCount)`" failures=`"$($bundle.failures)`">`n" +
        "$($bundle.cases)</testsuite>`n</testsuites>`n", $utf8)
}

function finished {
    note 'finished'
    $failure = ''
    if ($errand.fault) {
        $failure = "<failure message=`"$($errand.fault)`"/>"
        $bundle.failures++
    }
    $seconds = [long][Math]::Floor(((Get-Now) - $errand.began) / 100)
    $bundle.caseCount++
    $bundle.cases += "<testcase classname=`"$($errand.suite)`" name=`"$($errand.title)`" time=`"$seconds`">$failure</testcase>`n"
    Write-JUnit
    [Console]::WriteLine("$($errand.suite): $($errand.title) $($errand.fault)")
}

function close_bundle([string]$how) {
    note 'end' $how
    Remove-Leftovers
    [Environment]::Exit(0)
}

# Processes

function Get-Files {
    foreach ($area in 'build', 'source') {
        foreach ($path in [IO.Directory]::GetFileSystemEntries("$root/$area", '*', 'AllDirectories')) {
            $path.Substring($root.Length + 1).Replace('\', '/')
        }
    }
}

function Remove-Leftovers {
    foreach ($name in @(Get-Files)) {
        $path = "$root/$name"
        if ($sent.Contains($name) -or -not (Test-Path -LiteralPath $path)) { continue }
        if ([IO.Directory]::Exists($path)) { [IO.Directory]::Delete($path, $true) } else { Remove-Item -Force -LiteralPath $path }
    }
}

# Quotes as CommandLineToArgvW reads: backslashes are doubled only before a quote.
function Format-Argument([string]$word) { '"' + ($word -replace '(\\*)"', '$1$1\"' -replace '(\\+)\z', '$1$1') + '"' }

function Stop-Test($process) {
    try { $process.Kill($true) } catch { try { taskkill /T /F /PID $process.Id | Out-Null } catch { } }
}

function Wait-Test($process, [string]$path) {
    $reader = New-Object IO.StreamReader ([IO.File]::Open($path, 'Open', 'Read', 'ReadWrite')), $bytewise
    $deadline = (Get-Now) + 100 * $errand.limit
    while (-not $process.WaitForExit(200)) {
        if ($errand.heartbeat -and $reader.ReadToEnd().Contains($errand.heartbeat)) { $deadline = (Get-Now) + 100 * $errand.limit }
        if ((Get-Now) -gt $deadline -or $reader.BaseStream.Length -gt 1000000000) {
            $run.hung = 1
            Stop-Test $process
        }
    }
    $reader.Dispose()
}

function write_flags([string]$text) { [IO.File]::WriteAllText("$scratch/flags", $text, $utf8) }

function launch {
    $program, $directory, $words = $args
    if ($program -and -not [IO.File]::Exists($program)) {
        $run.status = 'missing'
        return
    }
    $split = [Array]::IndexOf($words, '--')
    $info = New-Object Diagnostics.ProcessStartInfo
    $info.UseShellExecute = $false
    $info.RedirectStandardInput = $info.RedirectStandardOutput = $info.RedirectStandardError = $true
    $info.WorkingDirectory = [IO.Directory]::CreateDirectory($directory).FullName
    $info.FileName = $words[$split + 1]
    if ($info.FileName -ceq 'powershell') { $info.FileName = (Get-Process -Id $PID).Path }
    $info.Arguments = @($words | Select-Object -Skip ($split + 2) | ForEach-Object { Format-Argument $_ }) -join ' '
    foreach ($name in $errand.inherited) { $info.EnvironmentVariables.Remove($name) }
    foreach ($pair in $words | Select-Object -First $split) {
        $name, $text = $pair -split '=', 2
        $info.EnvironmentVariables[$name] = $text
    }

    $path = "$root/scratch/output"
    $sink = [IO.Stream]::Synchronized((New-Object IO.FileStream $path, 'Create', 'Write', 'ReadWrite', 1))
    $process = $null
    try {
        $process = [Diagnostics.Process]::Start($info)
        $process.StandardInput.Close()
        $copies = $process.StandardOutput.BaseStream.CopyToAsync($sink), $process.StandardError.BaseStream.CopyToAsync($sink)
        Wait-Test $process $path
        foreach ($copy in $copies) { [void]$copy.Wait(2000) }
        $run.status = "$($process.ExitCode)"
    } catch [ComponentModel.Win32Exception] {
        $said = $utf8.GetBytes($_.Exception.Message)
        $sink.Write($said, 0, $said.Length)
        $run.status = '127'
    } finally {
        if ($process -and -not $process.HasExited) { Stop-Test $process }
        $sink.Dispose()
    }
    $run.output = Read-Bytes $path 268435456
    $run.report = Read-Bytes "$scratch/report" 67108864
    $run.hits = Read-Bytes "$scratch/hits" 67108864
}

function Invoke-Attempt([string]$step, [string]$item, [string]$value) {
    $began = Get-Now
    if ($bundle.worked -and ($bundle.bytes -gt 100000000 -or ($bundle.budget -and $began + $bundle.longest -gt $bundle.budget))) {
        close_bundle 'stopped'
    }
    Reset-Run
    if ($item.StartsWith('=')) {
        $test = $item.Substring(1)
        if ($step -ne 'whole') { $test = $test -creplace '^DISABLED_' }
        if ($errand.style -eq 'gtest' -and $step -ne 'whole' -and -not $test.Contains('/')) {
            $owner, $name = $test -split '\.', 2
            $test = "${test}:$test/*:*/$test/*:$owner/*.${name}:*/$owner/*.$name"
        }
        found
    } else {
        & $item
    }
    $run.took = (Get-Now) - $began
    if (-not $run.hung -and $step -ne 'whole' -and $run.took -gt $bundle.longest) { $bundle.longest = $run.took }
    if ($step -ne 'identify' -and $step -ne 'list') { $bundle.worked = $true }
    Add-Record $step $item $value
    $run.status -eq '0' -and -not $run.hung
}

# Errands

function open_bundle($tree, $stamp, $target, [long]$budget, [int]$repeats, [int]$suspectRepeats, [long]$suspectTime, [int]$margin, $signs) {
    $script:bundle += @{ stamp = $stamp; target = $target; budget = $budget; repeats = $repeats
        suspectRepeats = $suspectRepeats; suspectTime = $suspectTime; margin = $margin; signs = $signs }
    Write-JUnit
    [IO.File]::WriteAllText("$results/observations", "unskip-results 1 $tree $stamp`n", $utf8)
}

function built {
    Reset-Run
    $errand.marks = 'error'
    $run.status = 'missing'
    if ([IO.File]::Exists("$root/build.status")) {
        $run.status = [IO.File]::ReadAllText("$root/build.status").Trim()
        $run.output = Read-Bytes "$root/build.log" 268435456
    }
    Add-Record 'build'
    if ($run.status -ne '0') { close_bundle 'complete' }
}

function errand([int]$number, $suite, $title, $style, [int]$limit, $heartbeat, $marks, $inherited) {
    $script:errand = @{ number = $number; suite = $suite; title = $title; style = $style; limit = $limit; heartbeat = $heartbeat
        marks = $marks; inherited = @(Split-Lines $inherited); fault = ''; began = (Get-Now); absent = $false; spent = 0 }
    $script:items = @()
}

function Set-Fault { $errand.fault = if ($run.hung) { 'hung' } else { "exit status $($run.status)" } }

function Save-Hits { $hitsOf[$errand.suite] = "$($hitsOf[$errand.suite])" + $utf8.GetString($run.hits) }

function Find-Hits([string]$labels) {
    [regex]::Matches("$($hitsOf[$errand.suite])", "(?m)^(?:$(Get-AnyOf $labels))([^\r\n]*)") | ForEach-Object { $_.Groups[1].Value }
}

function identify { [void](Invoke-Attempt 'identify' 't0') }

function listing([string]$command) {
    if (-not (Invoke-Attempt 'list' $command)) { Set-Fault }
    Save-Hits
    $listingOf[$errand.suite] = $utf8.GetString($run.output)
}

function whole {
    $leftOut = ''
    $item = 't0'
    for ($deaths = 0; -not (Invoke-Attempt 'whole' $item) -and $errand.style -eq 'gtest' -and -not $run.report.Length -and $deaths -le 25; $deaths++) {
        $last = [regex]::Match($utf8.GetString($run.output), "(?:$(Get-AnyOf $errand.marks))[^\r\n]*", 'RightToLeft').Value
        if (-not $last.StartsWith('[ RUN      ] ')) { break }
        $leftOut = ($leftOut, $last.Substring(13) | Where-Object { $_ }) -join ':'
        $item = "=$leftOut"
    }
    if ($run.status -ne '0') { Set-Fault }
    Save-Hits
}

function as_asked([int]$times, [int]$clean) {
    if ($clean) { Remove-Leftovers }
    while ($times -and (Invoke-Attempt 'job' 't0')) { $times-- }
    if ($times) { Set-Fault }
}

# Choosing a workaround's tests

function if_compiled([string]$label) { if (-not @(Find-Hits "$label`t").Count) { $errand.absent = $true } }

function heard([string]$label, [string]$test) { $hitsOf[$errand.suite] = "$($hitsOf[$errand.suite])$label`t$test`n" }

function given([int]$count) { $script:items = @(for ($index = 0; $index -lt $count; $index++) { "t$index" }) }

function controls([int]$count) {
    if ($errand.absent) { return }
    for ($index = 0; $index -lt $count; $index++) {
        [void](Invoke-Attempt 'control' "k$index")
        Save-Hits
    }
}

function given_if_reaching([int]$count, [string]$labels) {
    for ($index = 0; $index -lt $count; $index++) {
        [void](Invoke-Attempt 'control' "k$index")
        Save-Hits
        if ($utf8.GetString($run.hits) -cmatch (Get-AnyOf $labels)) { $script:items += "t$index" }
    }
}

function reaching([string]$labels) {
    $script:items = @(Find-Hits $labels | Where-Object { $_ } | ForEach-Object {
            $name = $_
            if ($errand.style -eq 'gtest') {
                $owner, $name = $name -split '\.', 2
                $parts = $owner.Split('/')
                $prefixed = $parts.Count -gt 2 -or ($parts.Count -eq 2 -and "$name".Contains('/'))
                $name = $parts[[int]$prefixed] + '.' + "$name".Split('/')[0]
            }
            "=$name"
        } | Sort-Object -Unique -CaseSensitive)
}

function matching([string]$pattern, [string]$masks) {
    $unwanted = (Split-Lines $masks) -join '|'
    $script:items = @(foreach ($line in Split-Lines $listingOf[$errand.suite]) {
            $line = $line -replace '  #.*'
            if (-not $line.StartsWith('  ')) { $group = $line; continue }
            $name = $group + $line.Substring(2)
            try { if ($name -cmatch $pattern -and $name -cnotmatch $unwanted) { "=$name" } } catch { break }
        })
}

# Trials

function Invoke-Round([string]$value) {
    foreach ($item in $items) {
        if (-not (Invoke-Attempt 'trial' $item $value)) { return $false }
        $errand.spent += $run.took
    }
    $true
}

function Invoke-Repeats([string]$value, [int]$suspect, [int]$passes) {
    while ($passes -lt $bundle.repeats -or ($suspect -and ($passes -lt $bundle.suspectRepeats -or
                ($passes -lt 3000 -and $bundle.suspectTime -and $errand.spent -le $bundle.suspectTime)))) {
        if (-not (Invoke-Round $value)) {
            Set-Fault
            return $false
        }
        $passes++
    }
    $true
}

function Invoke-Twice([string]$step, [string]$item, [string]$value) {
    if (Invoke-Attempt $step $item $value) { return $true }
    Set-Fault
    if ($step -eq 'alone') { Remove-Leftovers }
    if (-not $run.hung) { [void](Invoke-Attempt $step $item $value) }
    $false
}

function Invoke-Alone([string]$value) {
    if ($errand.style -eq 'single') { return }
    foreach ($item in $items) {
        Remove-Leftovers
        if (-not (Invoke-Twice 'alone' $item $value)) { break }
    }
    Remove-Leftovers
}

function switched([int]$suspect) {
    if (-not $items.Count -or $errand.absent) { return }
    foreach ($item in $items) {
        if (-not (Invoke-Twice 'trial' $item '')) { return }
        $errand.spent += $run.took
    }
    if (Invoke-Repeats '' $suspect 1) { Invoke-Alone '' }
}

# Tolerances

function Get-Quotient([long]$number, [long]$divisor) { [long][Math]::Floor($number / $divisor) }

function Get-Rung([double]$number) {
    if ($tolerance.scale -eq 'whole_number') { return [long][Math]::Floor($number) }
    $exponent = [Math]::Floor([Math]::Log10($number)) - 3
    [long](($exponent + 400) * 9000 + [Math]::Floor($number / [Math]::Pow(10, $exponent) + 1e-9) - 1000)
}

function Format-Value([string]$scale, [long]$step) {
    switch ($scale) {
        'on_ladder' { "$($step % 9000 + 1000)e$((Get-Quotient $step 9000) - 400)" }
        'under_default' { "$(($tolerance.lowest.rung % 9000 + 1000) * $step * 5)e$((Get-Quotient $tolerance.lowest.rung 9000) - 403)" }
        'whole_number' { "$step" }
    }
}

function Read-Default([string]$label, [string]$text, [long]$rung) {
    if (-not $label) {
        if ($text) { @{ text = $text; rung = $rung } }
        return
    }
    if ("$(Find-Hits "$label=" | Select-Object -Last 1)" -match '^([0-9a-f]{16})\t') {
        $number = [BitConverter]::Int64BitsToDouble([Convert]::ToInt64($Matches[1], 16))
        # Without a decimal point, which the test's locale could misread.
        $digits, $exponent = $number.ToString('E14', [cultureinfo]::InvariantCulture).Replace('.', '').Split('E')
        @{ text = "${digits}e$([int]$exponent - 14)"; rung = Get-Rung $number }
    }
}

function tolerance([string]$scale, [long]$current, [long]$worth, [string]$floorText, [long]$floor, [string]$huge) {
    $script:tolerance = @{ scale = $scale; current = $current; worth = $worth; floor = $floor; huge = $huge
        lowest = @{ text = $floorText; rung = $floor }; removable = $false; steps = 't' }
}

function fix_inputs { $tolerance.steps = 's' }

function falls_back_to {
    $way = Read-Default $args[0] $args[1] $args[2]
    $other = if ($args.Count -eq 6) { Read-Default $args[3] $args[4] $args[5] } else { $way }
    if ($tolerance.removable -or -not $way -or -not $other) { return }
    if ($way.rung -gt $tolerance.current -or [Math]::Abs($way.rung - $other.rung) -gt 1) { return }
    $tolerance.lowest = $way
    $tolerance.removable = $true
}

function Find-Need([string]$scale, [long]$fails, [long]$holds, [int]$precision) {
    $need = $null
    $items = @($items -creplace '^t', $tolerance.steps)
    foreach ($item in $items) {
        if ($null -ne $need) {
            if ($need -eq $holds) { break }
            if (Invoke-Attempt 'trial' $item (Format-Value $scale $need)) { continue }
            $fails = $need
        }
        $need = $holds
        while ($need - $fails -gt $precision) {
            $middle = $fails + (Get-Quotient ($need - $fails) 2)
            if (Invoke-Attempt 'trial' $item (Format-Value $scale $middle)) { $need = $middle; continue }
            $fails = $middle
        }
    }
    if ($items.Count -gt 1 -and $need -ne $holds) { [void](Invoke-Round (Format-Value $scale $need)) }
    $need
}

function Add-Margin([long]$need) {
    if ($tolerance.scale -eq 'whole_number') {
        $rung = $need + (Get-Quotient ($need * $bundle.margin) 1000)
        return @{ text = "$rung"; rung = $rung }
    }
    $digits = ($need % 9000 + 1000) * (1000 + $bundle.margin)
    for ($exponent = (Get-Quotient $need 9000) - 403; $digits -gt 999; $exponent++) { $digits = Get-Quotient ($digits + 9) 10 }
    @{ text = "${digits}e$exponent"; rung = ($exponent + 399) * 9000 + $digits * 10 - 1000 }
}

function search([int]$suspect) {
    if (-not $items.Count -or $errand.absent) { return }
    $final = $tolerance.lowest
    $need = $final.rung
    $integer = $tolerance.scale -eq 'whole_number'
    if (-not (Invoke-Round $final.text)) {
        $tolerance.removable = $false
        $need = Find-Need $tolerance.scale ([Math]::Max($final.rung, $tolerance.floor)) $tolerance.current (2 - [int]$integer)
    } elseif ($tolerance.removable) {
        if (-not (Invoke-Repeats $final.text $suspect 1)) { return }
        if ($integer) { [void](Find-Need 'whole_number' -1 $final.rung 1) } elseif ($final.rung) { [void](Find-Need 'under_default' 0 200 1) }
    }
    if (-not $tolerance.removable) {
        $final = Add-Margin $need
        $errand.spent = 0
        if ($final.rung -gt $tolerance.worth -or -not (Invoke-Repeats $final.text $suspect 0)) { return }
    }
    if (-not (Invoke-Round $tolerance.huge)) { return }
    foreach ($item in $items) { [void](Invoke-Attempt 'trial' $item '-1') }
    Invoke-Alone $final.text
}

foreach ($directory in $results, "$root/build", "$root/source", $scratch) { [void][IO.Directory]::CreateDirectory($directory) }
if (-not [IO.File]::Exists("$root/files")) { [IO.File]::WriteAllLines("$root/files", [string[]]@(Get-Files), $utf8) }
$sent = New-Object 'Collections.Generic.HashSet[string]'
$sent.UnionWith([IO.File]::ReadAllLines("$root/files", $utf8))
Remove-Leftovers
. ([ScriptBlock]::Create([IO.File]::ReadAllText("$root/plan.ps1", $utf8)))
