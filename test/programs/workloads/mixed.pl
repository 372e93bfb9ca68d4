# Builds, sorts and matches strings in hashes, and calls a recursive sub. Usage: perl mixed.pl ROUNDS
use strict;
use warnings;

sub fibonacci { my ($n) = @_; return $n < 2 ? $n : fibonacci($n - 1) + fibonacci($n - 2); }

my $total = 0;
for my $round (1 .. $ARGV[0]) {
    my %words;
    $words{ join '-', 'part', $_ * 7919 % 1000, $round }++ for 1 .. 3000;
    for my $word (sort keys %words) {
        $total += $1 * $words{$word} if $word =~ /^part-(\d+)/;
        $total += length sprintf '%s: %d', uc $word, $total;
    }
    $total += fibonacci(17);
}
print "$total\n";
