# Reads a JSON array of texts, and prints what PowerShell's own parser finds in each. None of them is run.
using namespace System.Management.Automation.Language
param($File)

function Get-Spelling($word) { if ($word -is [StringConstantExpressionAst]) { $word.Value } }

$outlines = foreach ($text in Get-Content -Raw $File | ConvertFrom-Json) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    $found = foreach ($node in $tree.FindAll({ $true }, $true)) {
        if ($node -is [CommandAst]) {
            'command ' + (Get-Spelling $node.CommandElements[0])
        } elseif ($node -is [FileRedirectionAst]) {
            'redirection ' + ($node.Extent.Text -replace '(?s)^(.?>>?).*', '$1') + (Get-Spelling $node.Location)
        } elseif ($node -is [MergingRedirectionAst]) {
            'redirection ' + $node.Extent.Text
        }
    }
    @{ Found = @($found); Errors = @($errors.ErrorId | Where-Object { $_ }) }
}
ConvertTo-Json -Depth 3 @($outlines)
