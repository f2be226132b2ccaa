<order>
  <billTo><name>Ada Okafor</name><city>Leeds</city></billTo>
  <shipTo><name>Bo Lindqvist</name><city>Malmö</city></shipTo>
</order>
